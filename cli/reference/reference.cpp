#include "cli/reference/reference.hpp"

#include <fmt/format.h>

#include <set>

#include "cli/cluster/records.hpp"
#include "cli/output/console.hpp"
#include "cli/output/json.hpp"
#include "cli/output/words.hpp"
#include "core/formats/lines.hpp"
#include "core/formats/training_names.hpp"
#include "core/formats/training_reference.hpp"
#include "kube/document.hpp"
#include "kube/paths.hpp"

namespace burnin::cli {
namespace {

using kube::Element;

// As the campaign's schema has it.
constexpr size_t kMaxNameLength = 63;

void requireName(const std::string& name) {
  if (isObjectName(name) && name.size() <= kMaxNameLength && !hasText(name, ".") && !name.ends_with('-'))
    return;
  throw UsageError(
      printable(fmt::format("'{}' is not a name of up to 63 small letters, digits and hyphens", name)));
}

std::string namespaceOf(const ReferenceOptions& options, Cluster& cluster) {
  if (!options.ns.empty()) {
    requireName(options.ns);
    return options.ns;
  }
  const auto found = whereAlive(cluster, kOperatorLease);
  if (found.size() == 1) return found.front();
  throw UsageError(
      fmt::format("an operator is running in {}; give --namespace", counted(std::ssize(found), "namespace")));
}

struct SourceCampaign {
  std::string campaignUid;
  std::set<std::string> trainingTests;
};

/// Throws unless the campaign is fit to be a reference.
SourceCampaign sourceNamed(const std::string& name, Cluster& cluster) {
  SourceCampaign source;
  auto& tests = source.trainingTests;
  const auto read = [&](const Element& campaign) {
    const auto phase = campaign["status"]["phase"].text();
    if (phase != "Passed")
      throw UsageError(
          fmt::format("campaign {} is {}, not Passed", name, phase.empty() ? "Pending" : printable(phase)));
    if (campaign["spec"]["drill"]) throw UsageError(fmt::format("campaign {} is a drill", name));
    source.campaignUid = campaign["metadata"]["uid"].text();
    campaign["spec"]["tests"].forEachItem([&](const Element& test) {
      if (test["training"]) tests.insert(test["name"].text());
    });
  };
  if (!isObjectName(name) ||
      !cluster.get(fmt::format("{}/{}", kube::paths::kCampaigns, name), "the campaign", read))
    throw UsageError("there is no campaign " + printable(name));
  if (tests.empty()) throw UsageError(fmt::format("campaign {} has no training test", name));
  return source;
}

/// The runs that have one key.
struct Witnesses {
  std::map<std::string, std::string> about;
  /// Nodes, or the runs of groups.
  std::set<std::string> all;
  std::map<uint64_t, std::map<std::string, std::set<std::string>>> byStepAndHash;

  void add(const std::string& node, const Element& run) {
    const auto group = run["fingerprints"]["group"].text();
    const auto& witness = *all.insert(group.empty() ? node : group).first;
    run["fingerprints"]["byStep"].forEachField([&](std::string_view step, const Element& hash) {
      byStepAndHash[numberIn<uint64_t>(step).value_or(0)][hash.text()].insert(witness);
    });
    for (const auto* name : training::kKeyParts) {
      if (const auto value = run["parameters"][name]) about[name] = value.text();
    }
  }

  /// A step that only the fastest node reached may be wrong, and would then fail every later run.
  TrainingReference::Entry entry(const std::string& key) const {
    TrainingReference::Entry entry{{key}, about};
    for (const auto& [step, byHash] : byStepAndHash) {
      if (byHash.size() > 1)
        throw UsageError(fmt::format("the campaign's like runs differ at step {}", step));
      const auto& [hash, witnesses] = *byHash.begin();
      if (witnesses.size() > 1 || all.size() == 1) entry.fingerprints.byStep[step] = hash;
    }
    return entry;
  }
};

TrainingReference gather(const std::string& campaign, Cluster& cluster) {
  const auto source = sourceNamed(campaign, cluster);
  std::map<std::string, Witnesses> byKey;
  cluster.list(fmt::format("{}?fieldSelector=spec.campaign%3D{}", kube::paths::kResults, campaign),
               "the results", [&](const Element& result) {
                 // An earlier campaign of the same name may have left some.
                 if (result["spec"]["campaignUID"].view() != source.campaignUid) return;
                 result["status"]["runs"].forEachItem([&](const Element& run) {
                   const auto agreement = run["fingerprints"]["agreement"].view();
                   if (!source.trainingTests.contains(run["test"].text()) ||
                       (agreement != "Agreed" && agreement != "NoPeers"))
                     return;
                   byKey[run["fingerprints"]["key"].text()].add(result["spec"]["node"].text(), run);
                 });
               });
  TrainingReference reference{campaign};
  for (const auto& [key, witnesses] : byKey) {
    auto entry = witnesses.entry(key);
    if (entry.fingerprints.byStep.empty()) continue;
    reference.entries.push_back(std::move(entry));
    if (witnesses.all.size() > 1) continue;
    Console{stderr}.print({{"warning: ", Style::Doubtful},
                           fmt::format("the entry {} comes from {} alone; no other node confirmed it", key,
                                       *witnesses.all.begin())});
  }
  if (reference.entries.empty())
    throw UsageError(fmt::format("the results of campaign {} have no fingerprints", campaign));
  return reference;
}

void print(const TrainingReference& reference, Format format) {
  if (format == Format::Json) return printJson(json::parse(formatReference(reference)));
  const Console console{stdout};
  console.print({"From campaign ", reference.campaign});
  for (const auto& [fingerprints, about] : reference.entries) {
    const auto& byStep = fingerprints.byStep;
    console.print();
    console.print({{fingerprints.key, Style::Heading},
                   fmt::format(": {} up to step {}", counted(std::ssize(byStep), "fingerprint"),
                               byStep.empty() ? 0 : byStep.rbegin()->first)});
    for (const auto& [name, value] : about) console.print({fmt::format("  {:21}{}", name, value)});
  }
}

}  // namespace

ExitCode saveReference(const ReferenceOptions& options) {
  requireName(options.name);
  Cluster cluster(options.cluster);
  const auto reference = gather(options.campaign, cluster);
  const auto configMaps = kube::paths::configMaps(namespaceOf(options, cluster));
  const auto name = training::kReferencePrefix + options.name;
  json object{{"apiVersion", "v1"}, {"kind", "ConfigMap"}};
  object["metadata"]["name"] = name;
  object["data"][options.name + ".json"] = formatReference(reference);
  if (!cluster.create(configMaps, "the reference", object.dump())) {
    if (!options.replace)
      throw UsageError(fmt::format("the reference {} exists; --replace overwrites it", options.name));
    if (!cluster.patch(configMaps + "/" + name, "the reference", object.dump()))
      throw UsageError("the reference was changed meanwhile; try again");
  }
  print(reference, options.format);
  return ExitCode::Passed;
}

ExitCode showReference(const ReferenceOptions& options) {
  requireName(options.name);
  Cluster cluster(options.cluster);
  const auto ns = namespaceOf(options, cluster);
  std::string text;
  if (!cluster.get(
          fmt::format("{}/{}{}", kube::paths::configMaps(ns), training::kReferencePrefix, options.name),
          "the reference", [&](const Element& map) { text = map["data"][options.name + ".json"].text(); })) {
    throw UsageError(fmt::format("there is no reference {} in namespace {}", options.name, ns));
  }
  try {
    print(parseReference(text), options.format);
  } catch (const std::invalid_argument& error) {
    throw UsageError(printable(fmt::format("the reference {} is damaged: {}", options.name, error.what())));
  }
  return ExitCode::Passed;
}

}  // namespace burnin::cli
