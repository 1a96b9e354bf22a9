#include "core/campaign/model/phase.hpp"

#include <algorithm>

namespace burnin {
namespace {

bool isUnderReview(const StepTally& tally) { return tally.review != Review::Done && !tally.closed; }

bool isRepeatDue(const ResultStatus& status, const StepTally& tally) {
  if (tally.groupSize > 1 || tally.closed) return false;
  const bool hasTurnsLeft = status.nextStep == tally.step && status.lap == tally.lap;
  return tally.review == Review::Repeating ||
         (!hasTurnsLeft && (tally.owed > 0 || tally.verdict != Verdict::Passed));
}

bool awaitsPeers(const CampaignSpec& spec, const ResultStatus& status) {
  if (awaitsExcuse(status)) return true;
  if (stepToRepeat(status) != nullptr) return false;
  if (status.nextStep >= std::ssize(spec.steps)) {
    return std::ranges::any_of(status.runs, isUnderReview) ||
           std::ranges::any_of(status.runs, &StepTally::awaitsComparison);
  }
  // A node that is slow on its own would spoil a group.
  const auto mayBeSlow = [](const StepTally& tally) { return tally.groupSize == 1 && isUnderReview(tally); };
  return spec.steps.at(static_cast<size_t>(status.nextStep)).groupSize > 1 &&
         std::ranges::any_of(status.runs, mayBeSlow);
}

}  // namespace

NodePhase phaseOf(const CampaignSpec& spec, const ResultStatus& status) {
  if (status.verdict) return NodePhase::Concluded;
  if (awaitsDomain(status)) return NodePhase::AwaitingDomain;
  if (status.inquiry) return NodePhase::Isolating;
  if (status.current) return NodePhase::Running;
  return awaitsPeers(spec, status) ? NodePhase::AwaitingPeers : NodePhase::Ready;
}

bool hasStopped(const ResultStatus& status) { return status.verdict || awaitsDomain(status); }

bool awaitsDomain(const ResultStatus& status) {
  return !status.verdict && std::ranges::count(status.runs, Verdict::Failed, &StepTally::verdict) > 0;
}

bool awaitsWeighing(const StepTally& tally) {
  return tally.unfinished > std::max(1, tally.weighed) && !tally.closed && tally.verdict != Verdict::Failed;
}

bool hasPendingOutage(const ResultStatus& status) {
  return std::ranges::count(status.outages, Outage::Blame::Pending, &Outage::blame) > 0;
}

bool awaitsExcuse(const ResultStatus& status) {
  return std::ranges::any_of(status.runs, awaitsWeighing) || hasPendingOutage(status);
}

const StepTally* stepToRepeat(const ResultStatus& status) {
  const auto due =
      std::ranges::find_if(status.runs, [&](const StepTally& tally) { return isRepeatDue(status, tally); });
  return due == status.runs.end() ? nullptr : &*due;
}

}  // namespace burnin
