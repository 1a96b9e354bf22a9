#include "core/fleet/retest_spec.hpp"

#include "core/api/digest.hpp"
#include "core/api/json_fields.hpp"
#include "core/api/statistics.hpp"
#include "core/campaign/judge/limits.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/model/vendors.hpp"
#include "core/kinds/kinds.hpp"

namespace burnin {
namespace {

using nlohmann::json;
using Results = std::span<const Result* const>;

constexpr size_t kMostTests = 16;
constexpr size_t kMostLimits = 8;

std::optional<double> usualValue(const Result& failed, const StepTally& run, const Limit& limit,
                                 Results results) {
  const auto* own = seriesOf(run, limit.measurement, limit.higherIsWorse);
  if (own != nullptr && own->usual) return own->usual;
  std::vector<double> values;
  for (const auto* peer : results) {
    if (peer->status.verdict == Verdict::Failed || peer->spec.product != failed.spec.product) continue;
    const auto* record = tallyOf(peer->status, run.test, std::min(run.groupSize, 2));
    const auto* series =
        record != nullptr ? seriesOf(*record, limit.measurement, limit.higherIsWorse) : nullptr;
    if (series != nullptr) values.push_back(medianOf(series->values));
  }
  if (!values.empty()) return medianOf(values);
  return own != nullptr ? own->siblings : std::nullopt;
}

/// A bound replaces the kind's own on that side, so it must be no looser.
double withinKindsOwn(double bound, const Limit& ofPeers, const std::vector<Limit>& limits) {
  for (const auto& own : limits) {
    if (own.required || own.severity != Severity::Fail || own.measurement != ofPeers.measurement) continue;
    bound = ofPeers.higherIsWorse ? std::min(bound, own.max.value_or(bound))
                                  : std::max(bound, own.min.value_or(bound));
  }
  return bound;
}

void turnPeersIntoBounds(json& test, const std::vector<Limit>& limits, const Result& failed,
                         const StepTally& run, Results results) {
  const int size = std::min(run.groupSize, 2);
  for (const auto& limit : limits) {
    if (!limit.worseThanPeers || limit.severity != Severity::Fail) continue;
    const auto usual = usualValue(failed, run, limit, results);
    if (!usual) continue;
    const double share = limit.higherIsWorse ? 1 + *limit.worseThanPeers : 1 - *limit.worseThanPeers;
    auto& list = test["limits"];
    list.push_back(
        {{"measurement", limit.measurement},
         {limit.higherIsWorse ? "max" : "min", withinKindsOwn(significant(*usual * share), limit, limits)},
         {"groupSize", size}});
    if (list.size() > kMostLimits) list.erase(0);
  }
}

void setSizes(json& test, const std::vector<int>& sizes) {
  json groups{{"sizes", sizes}};
  if (const auto& over = member(member(test, "groups"), "over"); !over.is_null()) groups["over"] = over;
  test["groups"] = std::move(groups);
}

/// A fault that followed a node through its inquiry shows in a pair.
void narrowGroups(json& test, bool inPairs) {
  if (inPairs) return setSizes(test, {2});
  test.erase("groups");
}

void dropLimitsOfOtherSizes(json& test) {
  if (!test.contains("limits")) return;
  const auto sizes = field<std::set<int>>(member(test, "groups"), "sizes", {1});
  const auto dropped = std::erase_if(test["limits"].get_ref<json::array_t&>(), [&](const json& limit) {
    return !sizes.contains(field(limit, "groupSize", *sizes.begin()));
  });
  // An empty list would take the kind's own away too.
  if (dropped > 0 && test["limits"].empty()) test.erase("limits");
}

bool hasGroups(const json& test) {
  const auto& groups = member(test, "groups");
  return field<std::string>(groups, "pattern", defaults::kGroupsPattern) != "Sizes" ||
         field<std::set<int>>(groups, "sizes", {1}) != std::set{1};
}

/// What both give as a list is joined, as the manifests would.
json joinedPod(json campaigns, const json& tests) {
  for (const auto& [key, value] : tests.items()) {
    if (value.is_array() && campaigns.contains(key)) {
      campaigns[key].insert(campaigns[key].end(), value.begin(), value.end());
    } else {
      campaigns[key].merge_patch(value);
    }
  }
  return campaigns;
}

json settingsIn(json test) {
  for (const auto* other : {"name", "iterations", "limits", "groups", "timeout"}) test.erase(other);
  return test;
}

json limitsAgainstPeers(const json& test, const json& measurement) {
  auto found = json::array();
  for (const auto& limit : member(test, "limits")) {
    if (limit.at("measurement") == measurement && limit.contains("worseThanPeers"))
      found.push_back(limit.at("worseThanPeers"));
  }
  return found;
}

/// Whether a bound of a failed test stands in for peers, under a limit that `named` has too.
bool standsInForPeers(const json& bound, const json& failed, const json& named) {
  const auto& measurement = bound.at("measurement");
  const auto& given = member(named, "limits");
  const auto replacesIt = [&](const json& limit) {
    return limit.at("measurement") == measurement &&
           member(limit, "groupSize") == member(bound, "groupSize") &&
           limit.contains(bound.contains("min") ? "min" : "max");
  };
  return bound.contains("groupSize") && !bound.contains("worseThanPeers") && given != json::array() &&
         std::none_of(given.begin(), given.end(), replacesIt) &&
         limitsAgainstPeers(failed, measurement) == limitsAgainstPeers(named, measurement);
}

}  // namespace

std::string underLimitsOf(const std::string& work, const std::string& failedWork) {
  if (work.empty() || failedWork.empty()) return failedWork;
  const auto tests = json::parse(work).at("tests");
  auto failed = json::parse(failedWork);
  for (auto& test : failed.at("tests")) {
    const auto named = std::find_if(tests.begin(), tests.end(), [&](const json& each) {
      return each.at("name") == test.at("name") &&
             settingsIn(withDefaults(each)) == settingsIn(withDefaults(test));
    });
    if (named == tests.end()) continue;
    auto limits = member(*named, "limits");
    for (const auto& limit : member(test, "limits")) {
      if (limits.size() < kMostLimits && standsInForPeers(limit, test, *named)) limits.push_back(limit);
    }
    test.erase("limits");
    if (!limits.is_null()) test["limits"] = std::move(limits);
  }
  return failed.dump();
}

std::string whatFailed(const CampaignSpec& spec, const Node& node, const Result& result, Results results) {
  const auto& status = result.status;
  auto work = json::parse(spec.work);
  auto failed = json::array();
  for (auto test : work.at("tests")) {
    const auto name = field<std::string>(test, "name");
    const auto run = std::ranges::find_if(status.runs, [&](const StepTally& each) {
      return each.test == name && each.verdict == Verdict::Failed;
    });
    if (run != status.runs.end()) {
      const auto& read =
          *std::ranges::find(spec.steps, name, [](const Step& step) { return step.test->name; })->test;
      const Hardware hardware{gpuModelOf(node), result.spec.expectedDevices};
      turnPeersIntoBounds(test, read.limitsOn(hardware, run->groupSize), result, *run, results);
      narrowGroups(test, run->groupSize > 1);
    } else if (!status.cause.reason.starts_with("Node") ||
               std::ranges::count(status.outages, name, &Outage::test) == 0) {
      continue;
    }
    failed.push_back(std::move(test));
  }
  // Where no test is to blame, as for a missing GPU, all of them are.
  if (!failed.empty()) work["tests"] = std::move(failed);
  // The gate's taint stays until all of the gate's tests have passed.
  if (const auto& key = spec.nodes.gateTaint; !key.empty())
    work["pod"]["tolerations"].push_back({{"key", key}, {"operator", "Exists"}});
  // It has to last as long as it took to fail.
  work.erase("repeat");
  if (status.lap > 0)
    work["repeat"]["count"] =
        std::min(status.lap + 1, spec.repeat.duration ? status.lap + 1 : spec.repeat.count);
  if (result.spec.expectedDevices > 0) work["nodes"]["expectedDevices"] = result.spec.expectedDevices;
  return work.dump();
}

std::string joinWork(const std::string& work, const std::string& more) {
  if (work.empty() || more.empty()) return work.empty() ? more : work;
  auto joined = json::parse(work);
  const auto other = json::parse(more);
  auto& tests = joined.at("tests");
  for (auto test : other.at("tests")) {
    if (member(other, "pod") != member(joined, "pod") && other.contains("pod"))
      test["pod"] = joinedPod(other.at("pod"), member(test, "pod"));
    const auto isSame = [&](const json& known) { return withDefaults(known) == withDefaults(test); };
    if (std::any_of(tests.begin(), tests.end(), isSame)) continue;
    const auto hasName = [&](const json& known) { return known.at("name") == test.at("name"); };
    if (std::any_of(tests.begin(), tests.end(), hasName)) {
      test["name"] = field<std::string>(test, "name").substr(0, 52) + "-" + shortDigest(test.dump());
      if (std::any_of(tests.begin(), tests.end(), hasName)) continue;
    }
    tests.push_back(std::move(test));
  }
  // What failed comes last, so it is the other work that gives way.
  while (tests.size() > kMostTests) tests.erase(0);
  const auto lapsOf = [](const json& each) { return field(member(each, "repeat"), "count", 1); };
  if (lapsOf(other) > lapsOf(joined) && !member(joined, "repeat").contains("duration"))
    joined["repeat"] = other.at("repeat");
  joined["nodes"].update(other.at("nodes"));
  return joined.dump();
}

std::string retestSpec(const std::string& work, const Retest& retest,
                       const std::vector<std::string>& partners, const std::string& gateTaint) {
  auto spec = json::parse(work);
  for (auto& test : spec.at("tests")) {
    if (hasGroups(test)) {
      const auto& groups = test.at("groups");
      const bool alsoAlone =
          member(groups, "pattern") != "AllPairs" && field<std::set<int>>(groups, "sizes", {1}).contains(1);
      setSizes(test, alsoAlone ? std::vector{1, 2} : std::vector{2});
    }
    dropLimitsOfOtherSizes(test);
  }
  auto& nodes = spec["nodes"];
  nodes["names"] = partners;
  nodes["names"].push_back(retest.node);
  nodes["include"] = json::array({"Cordoned", "Quarantined"});
  if (!gateTaint.empty()) nodes["gateTaint"] = gateTaint;
  spec["retest"] = {{"node", retest.node}, {"resultUID", retest.resultUid}};
  return spec.dump();
}

std::map<std::string, std::string> settingsOfTests(const CampaignSpec& spec) {
  std::map<std::string, std::string> digests;
  auto work = json::parse(spec.work);
  for (const auto& test : work.at("tests"))
    digests[field<std::string>(test, "name")] = shortDigest(settingsIn(test).dump());
  return digests;
}

}  // namespace burnin
