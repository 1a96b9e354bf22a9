#include "core/campaign/model/node_history.hpp"

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/campaign/model/actions.hpp"
#include "core/campaign/model/index.hpp"
#include "core/campaign/model/node_state.hpp"

namespace burnin {
namespace {

bool isRecorded(const NodeRecord& record, const Result& result) {
  return std::ranges::any_of(record.recorded, [&](std::string_view key) {
    const auto slash = key.find('/');
    return key.substr(0, slash) == result.meta.uid && key.substr(slash + 1) == nameOf(*result.status.verdict);
  });
}

}  // namespace

const NodeRecord* recordOf(const Observed& observed, const Node& node) {
  const auto* record = findByName(observed.records, node.meta.name);
  return record != nullptr && record->nodeUid == node.meta.uid ? record : nullptr;
}

bool isConcluded(const Campaign& campaign, const ResultStatus& status) {
  return status.verdict && !status.current && !status.needsReservation &&
         std::ranges::none_of(status.runs, [&](const StepTally& run) {
           // Nothing is compared without a spec.
           return !run.pendingLog.empty() || (campaign.spec && run.awaitsComparison());
         });
}

bool isNews(const Campaign& campaign, const ResultStatus& status) {
  const auto* change = campaign.status.revision();
  return change == nullptr || change->generation == status.revision;
}

bool awaitsRecording(const Observed& observed, const Campaign& campaign, const Result& result) {
  const auto& status = result.status;
  if (!observed.keepsRecords || !status.verdict || status.withheld == Withheld::SuspectTest) return false;
  if (!isNews(campaign, status)) return false;
  // A schedule has to know of every attempt, or it would make the next at once.
  if (status.verdict == Verdict::Untested && campaign.schedule.empty()) return false;
  const auto* node = findByName(observed.nodes, result.spec.node);
  if (node == nullptr || node->meta.uid != result.spec.nodeUid) return false;
  const auto* record = recordOf(observed, *node);
  return record == nullptr || !isRecorded(*record, result);
}

bool waitsForRecord(const Observed& observed, const Campaign& campaign, const Result& result) {
  if (!awaitsRecording(observed, campaign, result) || !isConcluded(campaign, result.status)) return false;
  const bool isRefused = observed.refusals.contains(recordTarget(result.spec.node));
  return !isRefused || (!campaign.schedule.empty() && !campaign.meta.deleted && !observed.leaving);
}

std::string_view failedTestOf(const ResultStatus& status) {
  const auto tally = std::ranges::find_if(status.runs, [&](const StepTally& run) {
    return run.verdict == Verdict::Failed && run.cause.reason == status.cause.reason;
  });
  return tally == status.runs.end() ? "" : std::string_view{tally->test};
}

std::optional<OwnTrouble> ownTroubleOf(const ResultStatus& status) {
  const auto isOwn = [](const Cause& cause) {
    const auto& reason = reasons::about(cause.reason);
    return reason.name == reasons::kLessHardware ||
           (reason.kind == reasons::Class::Hang && reason.handling != reasons::Handling::Excuse) ||
           (reason.kind == reasons::Class::Slow && reason.name != reasons::kFleetSlowdown);
  };
  for (const auto& tally : status.runs) {
    if (tally.groupSize == 1 && tally.closed && isOwn(tally.cause)) return {{tally.test, tally.cause}};
  }
  if (status.shortfall) return {{"", *status.shortfall}};
  // An inspection has no tally.
  if (status.runs.empty() && isOwn(status.cause)) return {{"", status.cause}};
  return std::nullopt;
}

const std::string& identityOf(const CampaignSpec& spec, std::string_view test) {
  const auto step =
      std::ranges::find_if(spec.steps, [&](const Step& each) { return each.test->name == test; });
  return step == spec.steps.end() ? spec.identity : step->test->identity;
}

bool isRetestOfFailure(const CampaignSpec& spec, const Node& node, const NodeRecord* record) {
  const auto& retest = spec.retest;
  if (!retest || retest->node != node.meta.name) return false;
  const auto failure = failureOn(node);
  return record != nullptr && record->quarantine && record->quarantine->resultUid == retest->resultUid &&
         (failure.empty() || failure == retest->resultUid);
}

std::string kindOfTest(const CampaignSpec& spec, std::string_view test) {
  const auto step =
      std::ranges::find_if(spec.steps, [&](const Step& each) { return each.test->name == test; });
  return std::string{(step == spec.steps.end() ? spec.inspection : *step).test->kind->name()};
}

bool settlesDoubt(const CampaignSpec& spec, const ResultStatus& status, const NodeRecord* record) {
  return record == nullptr || !record->doubt || std::ranges::any_of(status.runs, [&](const StepTally& tally) {
           return kindOfTest(spec, tally.test) == record->doubt->test;
         });
}

bool takesPassBack(const ResultStatus& status) {
  return status.reopened || status.inDoubt ||
         (status.verdict == Verdict::Inconclusive && !status.sharedFaults.empty());
}

}  // namespace burnin
