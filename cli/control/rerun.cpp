#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cli/cluster/records.hpp"
#include "cli/control/control.hpp"
#include "cli/output/console.hpp"
#include "cli/output/json.hpp"
#include "cli/repair/requests.hpp"
#include "cli/report/merge.hpp"
#include "cli/report/sources.hpp"
#include "core/api/names.hpp"
#include "core/campaign/model/node_state.hpp"
#include "core/formats/regex.hpp"
#include "kube/document.hpp"
#include "kube/paths.hpp"

namespace burnin::cli {
namespace {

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

/// Who runs a campaign again, and how.
struct Division {
  std::vector<std::string> inRerun;
  std::vector<std::string> inRetests;
};

/// By the sign-off, so that a node whose retest has passed is not run again. Only a retest lifts a
/// quarantine, and only a retest brings partners for nodes that are too few for a group.
Division divideNotPassed(Cluster& cluster, const StoredCampaign& campaign) {
  const auto sources = sourcesIn(cluster, {campaign.meta.name});
  const auto merged = signOff(sources);
  Division division;
  for (const auto& node : merged.nodes) {
    const auto* live = findByName(sources.nodes, node.name);
    if (node.verdict == Verdict::Passed) continue;
    if (live == nullptr) {
      printNote(fmt::format("node {} is left out: the cluster does not have it", node.name));
    } else {
      (standsFailed(*live) ? division.inRetests : division.inRerun).push_back(node.name);
    }
  }
  const auto lacksNodes = [&](const Step& step) {
    return std::ssize(division.inRerun) <
           (step.shape == Shape::Fixed ? step.groupSize : std::min(2, merged.summary.total));
  };
  if (std::ranges::any_of(campaign.spec->steps, lacksNodes))
    std::ranges::copy(std::exchange(division.inRerun, {}), std::back_inserter(division.inRetests));
  if (division.inRerun.empty() && division.inRetests.empty())
    throw UsageError(fmt::format("campaign {} has no node left that needs a rerun", campaign.meta.name));
  return division;
}

json specToRepeat(Cluster& cluster, const std::string& name) {
  json spec;
  if (!cluster.get(fmt::format("{}/{}", kube::paths::kCampaigns, name), "campaign " + name,
                   [&](const kube::Element& object) { spec = object["spec"].copy(); }))
    throw UsageError(fmt::format("campaign {} has just been deleted", name));
  for (const auto* key : {"stop", "suspend"}) spec.erase(key);
  return spec;
}

void narrowTo(json& spec, const std::vector<std::string>& nodes) {
  auto& choice = spec["nodes"];
  for (const auto* key : {"selector", "max"}) choice.erase(key);
  choice["names"] = nodes;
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

void printRerun(const std::string& original, const std::string& name, const std::vector<std::string>& nodes) {
  const Console console{stdout};
  if (!name.empty()) {
    console.print(
        {{name, Style::Heading},
         fmt::format(" runs {} again{}", original, nodes.empty() ? "" : ", on " + listed(nodes, 8))});
  }
  console.print({"To follow it: burnin status --watch"});
  console.print({fmt::format("To sign off: burnin report {}{}", original, name.empty() ? "" : " " + name)});
}

}  // namespace

ExitCode rerun(const RerunOptions& options) {
  Cluster cluster{options.cluster};
  const auto campaigns = listCampaigns(cluster);
  const auto& original = campaignNamed(campaigns, options.campaign);
  requireRepeatable(original);
  auto spec = specToRepeat(cluster, options.campaign);
  const auto [nodes, retested] = options.onlyNotPassed ? divideNotPassed(cluster, original) : Division{};
  // They come first, while there are idle nodes to be their partners.
  const auto retests =
      requestRetests(cluster, {.nodes = retested, .campaign = options.campaign, .format = options.format});
  if (options.onlyNotPassed) narrowTo(spec, nodes);
  const auto name =
      options.onlyNotPassed && nodes.empty() ? "" : createRerun(cluster, options.campaign, spec);
  if (options.format == Format::Json) {
    printJson({{"campaign", name},
               {"rerunOf", options.campaign},
               {"nodes", options.onlyNotPassed ? json(nodes) : json()},
               {"retests", arrayOf(retests, requestAsJson)}});
  } else if (!name.empty() || worstOf(retests) == ExitCode::Passed) {
    printRerun(options.campaign, name, nodes);
  }
  return worstOf(retests);
}

}  // namespace burnin::cli
