#include "cli/local/joint_verdicts.hpp"

#include <fmt/core.h>

#include "cli/output/words.hpp"
#include "core/api/json_fields.hpp"
#include "core/api/reasons.hpp"
#include "core/api/result_json.hpp"
#include "core/api/text.hpp"
#include "core/campaign/apply/shared_findings.hpp"
#include "core/campaign/apply/suspect_tests.hpp"
#include "core/campaign/model/device_counts.hpp"
#include "core/campaign/model/vendors.hpp"
#include "core/simulation/cluster.hpp"
#include "kube/document.hpp"

namespace burnin::cli {
namespace {

using nlohmann::json;

/// As a node's label has it; empty if no test has told.
std::string gpuModelIn(const json& status) {
  for (const auto& device : member(status, "devices")) {
    if (!isGpu(field<std::string>(device, "uuid"))) continue;
    auto model = field<std::string>(device, "model");
    std::ranges::replace(model, ' ', '-');
    return model;
  }
  return "";
}

/// Takes back what the machine concluded from being alone. Its failures and doubts stand.
ResultStatus awaitingPeers(const json& stored) {
  auto status = readResultStatus(stored);
  if (status.verdict == Verdict::Passed) {
    status.verdict.reset();
    status.cause = {};
  }
  std::erase_if(status.warnings, [](const Cause& each) { return each.reason == reasons::kTooFewPeers; });
  for (auto& tally : status.runs) {
    if (tally.fingerprints) tally.fingerprints->agreement = Agreement::Pending;
    for (auto& later : tally.laterFingerprints) later.agreement = Agreement::Pending;
  }
  return status;
}

/// Under limits, `decide` would ask slow nodes for runs that nobody can make any more.
std::shared_ptr<CampaignSpec> withoutLimits(const CampaignSpec& spec) {
  auto plain = std::make_shared<CampaignSpec>(spec);
  // A suspect test would suspend the judging. It is looked for afterwards.
  plain->continueIfSuspect = true;
  for (auto& step : plain->steps) {
    const auto test = std::make_shared<Test>(*step.test);
    test->limits.emplace();
    step.test = test;
  }
  return plain;
}

/// Seeds follow from a campaign's UID, and so do the commands that replay a wrong answer.
std::string commonestSeedOf(const std::vector<SavedRun>& runs) {
  std::map<std::string, int> counts;
  for (const auto& run : runs) ++counts[run.seed];
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

std::shared_ptr<CampaignSpec> specFor(const std::vector<SavedRun>& runs) {
  auto spec = std::make_shared<CampaignSpec>(*campaignOf(runs.front()).spec);
  spec->continueIfSuspect = std::ranges::all_of(runs, &SavedRun::continuesIfSuspect);
  for (const auto& run : runs) {
    spec->nodes.names.insert(run.node);
    if (!run.drilledFault.empty()) spec->drill = {run.node, run.drilledFault};
  }
  return spec;
}

/// A cluster whose nodes have all come to the end of their runs.
class SavedFleet final : public SimulatedCluster {
 public:
  explicit SavedFleet(const std::vector<SavedRun>& runs)
      : runs_(runs),
        spec_(specFor(runs)),
        campaign_(addCampaign(runs.front().campaign, withoutLimits(*spec_))) {
    timeouts = {.start = {}, .devices = {}};
    now = std::ranges::max_element(runs, {}, &SavedRun::completed)->completed;
    campaign_.meta.uid = commonestSeedOf(runs);
    campaign_.meta.created = std::ranges::min_element(runs, {}, &SavedRun::started)->started;
    campaign_.status = {.phase = Phase::Running, .started = campaign_.meta.created};
    DeviceCounts counts{spec_->nodes};
    for (const auto& run : runs) counts.add(add(run));
    for (auto& [name, result] : observed.results)
      result.spec.expectedDevices = counts.expectedOf(observed.nodes.at(name), nullptr);
  }

  void compareAnswersAndParts() {
    // A decision writes a bounded share of a large fleet.
    for (size_t rounds = 0; !allCompleted(); ++rounds) {
      if (rounds > runs_.size() + 100)
        throw std::runtime_error("the saved runs contradict each other, and cannot be judged");
      advanceToNextEvent();
    }
  }

  void compareSpeeds() {
    campaign_.spec = spec_;
    for (const auto& [node, status] : judgeAgain(observed, campaign_, now))
      store(observed.results.at(node), status);
  }

  StoredCampaign stored() {
    StoredCampaign campaign{campaign_};
    std::vector<const Result*> results;
    for (const auto& run : runs_) {
      campaign.results.push_back(resultOf(run));
      results.push_back(&observed.results.at(run.node));
    }
    std::ranges::sort(campaign.results, inNaturalOrder,
                      [](const Result& each) { return std::string_view{each.spec.node}; });
    campaign.status.findings = sharedFindingsOf(results);
    campaign.status.completed = std::ranges::max_element(runs_, {}, &SavedRun::completed)->completed;
    return campaign;
  }

 private:
  const Node& add(const SavedRun& run) {
    const auto status = json::parse(run.status);
    auto& node = observed.nodes[run.node] = {.meta = newMeta(run.node),
                                             .devices = {{spec_->nodes.resource, run.gpus, run.gpus}}};
    if (const auto model = gpuModelIn(status); !model.empty()) node.labels.add(kNvidiaProductLabel, model);
    observed.results[run.node] = {newMeta(run.node),
                                  {.campaign = campaign_.meta.name,
                                   .campaignUid = campaign_.meta.uid,
                                   .node = run.node,
                                   .nodeUid = node.meta.uid,
                                   .product = hasModelLabel(node) ? productOf(node) : ""},
                                  awaitingPeers(status)};
    return node;
  }

  Script play(const CreateWorkload& /*workload*/) override {
    return {.length = std::chrono::seconds{1},
            .report = {.reason = reasons::kNoResult,
                       .message = "a verdict needs another run, and none was saved"}};
  }

  void store(Result& result, const ResultStatus& status) override {
    std::ranges::copy(status.newEvidence, std::back_inserter(evidence_[result.spec.node]));
    SimulatedCluster::store(result, status);
  }

  StoredResult resultOf(const SavedRun& run) {
    const auto& judged = observed.results.at(run.node);
    auto saved = json::parse(run.status);
    auto findings = field<json::array_t>(saved, "findings");
    std::erase_if(findings, [](const json& each) { return member(each, "reason") == reasons::kTooFewPeers; });
    saved["findings"] = findings;
    auto status = judged.status;
    status.newEvidence = std::move(evidence_[run.node]);
    saved.merge_patch(statusPatch(status, saved));
    const kube::Document object{
        toLine({{"metadata", {{"resourceVersion", "1"}}}, {"spec", json::object()}, {"status", saved}})};
    auto result = storedResultOf(object.root(), Depth::Evidence);
    result.meta = judged.meta;
    result.spec = judged.spec;
    // No cluster has it, so none can retest it.
    result.spec.campaign = {};
    return result;
  }

  const std::vector<SavedRun>& runs_;
  std::shared_ptr<const CampaignSpec> spec_;
  Campaign& campaign_;
  /// By node, what judging has added.
  ByName<std::vector<NewEvidence>> evidence_;
};

}  // namespace

StoredCampaign judgeTogether(const std::vector<SavedRun>& runs) {
  SavedFleet fleet{runs};
  fleet.compareAnswersAndParts();
  fleet.compareSpeeds();
  auto campaign = fleet.stored();
  markSuspectFailures(campaign);
  return campaign;
}

void markSuspectFailures(StoredCampaign& campaign) {
  Observed observed;
  for (auto& result : campaign.results) {
    result.status.withheld = Withheld::No;
    observed.results[result.spec.node] = static_cast<const Result&>(result);
  }
  const Index index{observed};
  const Timeouts timeouts;
  const Context context{observed, index, timeouts, campaign.meta.created, campaign, *campaign.spec};
  const auto suspects = findSuspectTests(context);
  for (auto& result : campaign.results) {
    if (covers(context, suspects, result)) result.status.withheld = Withheld::SuspectTest;
  }
}

}  // namespace burnin::cli
