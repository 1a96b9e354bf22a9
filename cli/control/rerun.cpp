#include <fmt/core.h>

#include <algorithm>

#include "cli/cluster/records.hpp"
#include "cli/control/control.hpp"
#include "cli/output/console.hpp"
#include "cli/output/json.hpp"
#include "cli/report/merge.hpp"
#include "cli/report/sources.hpp"
#include "core/api/names.hpp"
#include "core/formats/regex.hpp"
#include "kube/document.hpp"
#include "kube/paths.hpp"

namespace burnin::cli {
namespace {

using nlohmann::json;

constexpr std::string_view kRerunMark = "-rerun";
// With the mark and a number, a name is still short enough to be a label's value.
constexpr size_t kLongestStem = 52;

/// The name of the campaign that `name` is a rerun of, or else `name`.
std::string stemOf(std::string name) {
  static const Regex kRerun{".-rerun(-[0-9]+)?$"};
  if (kRerun.isIn(name)) name.resize(name.rfind(kRerunMark));
  name.resize(std::min(name.size(), kLongestStem));
  return name.substr(0, name.find_last_not_of("-.") + 1);
}

void requireRepeatable(const StoredCampaign& campaign) {
  const auto& name = campaign.meta.name;
  if (!campaign.spec)
    throw UsageError(
        printable(fmt::format("the spec of campaign {} cannot be read: {}", name, campaign.specError)));
  if (campaign.spec->retest)
    throw UsageError(printable(fmt::format("campaign {} is a retest; ask for another with 'burnin retest {}'",
                                           name, campaign.spec->retest->node)));
  if (!campaign.status.completed)
    throw UsageError(
        fmt::format("campaign {0} has not ended; wait for it, or end it with 'burnin stop {0}'", name));
}

/// With fewer, a group test would be refused or would have no groups.
void requireEnoughForGroups(const StoredCampaign& campaign, const std::vector<std::string>& nodes) {
  for (const auto& step : campaign.spec->steps) {
    const int fewest =
        step.shape == Shape::Fixed ? step.groupSize : std::min(2, campaign.status.summary.total);
    if (std::ssize(nodes) >= fewest) continue;
    throw UsageError(
        fmt::format("test {} needs {} nodes, and only {} did not pass; this brings partners: burnin retest "
                    "{} --campaign {}",
                    step.test->name, fewest, nodes.size(), joined(nodes, " "), campaign.meta.name));
  }
}

/// By the sign-off, so that a node whose retest has passed is not run again.
std::vector<std::string> nodesNotPassed(Cluster& cluster, const std::string& campaign) {
  const auto sources = sourcesIn(cluster, {campaign});
  std::vector<std::string> nodes;
  for (const auto& node : signOff(sources).nodes) {
    if (node.verdict != Verdict::Passed) nodes.push_back(node.name);
  }
  if (nodes.empty()) throw UsageError(fmt::format("no node of campaign {} is left to pass", campaign));
  return nodes;
}

void narrowTo(json& spec, const std::vector<std::string>& nodes) {
  auto& choice = spec["nodes"];
  for (const auto* key : {"selector", "max"}) choice.erase(key);
  choice["names"] = nodes;
  // A node that failed is quarantined.
  auto included = choice.value("include", std::set<std::string>{});
  included.insert("Quarantined");
  choice["include"] = included;
  if (spec.contains("drill") && std::ranges::count(nodes, spec["drill"].value("node", "")) == 0)
    spec.erase("drill");
}

std::string createRerun(Cluster& cluster, const std::string& original, const json& spec) {
  for (int number = 1;; ++number) {
    auto name =
        fmt::format("{}{}{}", stemOf(original), kRerunMark, number > 1 ? fmt::format("-{}", number) : "");
    const json manifest{{"apiVersion", names::kApiVersion},
                        {"kind", "BurnInCampaign"},
                        {"metadata", {{"name", name}}},
                        {"spec", spec}};
    if (cluster.create(kube::paths::kCampaigns, "campaign " + name, manifest.dump())) return name;
  }
}

}  // namespace

ExitCode rerun(const RerunOptions& options) {
  Cluster cluster{options.cluster};
  const auto campaigns = listCampaigns(cluster);
  const auto& original = campaignNamed(campaigns, options.campaign);
  requireRepeatable(original);
  json spec;
  const bool exists = cluster.get(fmt::format("{}/{}", kube::paths::kCampaigns, options.campaign),
                                  "campaign " + options.campaign,
                                  [&](const kube::Element& object) { spec = object["spec"].copy(); });
  if (!exists) throw UsageError(fmt::format("campaign {} has just been deleted", options.campaign));
  for (const auto* key : {"stop", "suspend"}) spec.erase(key);
  std::vector<std::string> nodes;
  if (options.onlyNotPassed) {
    nodes = nodesNotPassed(cluster, options.campaign);
    requireEnoughForGroups(original, nodes);
    narrowTo(spec, nodes);
  }
  const auto name = createRerun(cluster, options.campaign, spec);
  if (options.format == Format::Json) {
    printJson({{"campaign", name},
               {"rerunOf", options.campaign},
               {"nodes", options.onlyNotPassed ? json(nodes) : json()}});
    return ExitCode::Passed;
  }
  const Console console{stdout};
  console.print(
      {{name, Style::Heading},
       fmt::format(" runs {} again{}", options.campaign, nodes.empty() ? "" : ", on " + listed(nodes, 8))});
  console.print({fmt::format("To follow it: burnin status {} --watch", name)});
  console.print({fmt::format("To sign off on both: burnin report {} {}", options.campaign, name)});
  return ExitCode::Passed;
}

}  // namespace burnin::cli
