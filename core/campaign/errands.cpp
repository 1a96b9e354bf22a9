#include "core/campaign/errands.hpp"

#include <algorithm>

#include "core/campaign/course.hpp"
#include "core/campaign/obstacles.hpp"
#include "core/campaign/outages.hpp"
#include "core/campaign/unfinished.hpp"

namespace burnin {
namespace {

using Kind = Errand::Kind;

bool isUnderReview(const FinishedRun& record) { return record.review != Review::Done && !record.closed; }

bool isRepeatDue(const ResultStatus& status, const FinishedRun& record) {
  if (record.groupSize > 1 || record.closed) return false;
  const bool hasTurnsLeft = status.nextStep == record.step && status.lap == record.lap;
  return record.review == Review::Repeating ||
         (!hasTurnsLeft && (record.owed > 0 || record.verdict != Verdict::Passed));
}

/// A GPU that was lost in the last test is a matter of its own, which need not wait for peers.
bool hasLostDevices(const Context& context, const Member& member) {
  const auto obstacle = member.held() ? obstacleOf(context, member) : std::nullopt;
  return obstacle && obstacle->kind == Obstacle::Kind::MissingDevices;
}

}  // namespace

Errand errandOf(const Context& context, const Member& member) {
  const auto& status = member.status();
  const auto& records = status.runs;
  if (status.verdict || status.current || member.heldUp || isAccused(status) ||
      std::ranges::any_of(records, awaitsWeighing) || hasPendingOutage(status)) {
    return {};
  }
  for (const auto& record : records) {
    if (isRepeatDue(status, record)) return {Kind::Alone, record.step, Purpose::Repeat};
  }
  if (isThrough(context, status)) {
    const bool awaitsPeers = std::ranges::any_of(records, isUnderReview) ||
                             std::ranges::any_of(records, &FinishedRun::awaitsComparison);
    return {awaitsPeers && !hasLostDevices(context, member) ? Kind::Rest : Kind::Verdict};
  }
  if (context.step(status.nextStep).groupSize == 1) return {Kind::Alone, status.nextStep};
  // A node that is slow on its own would spoil a group.
  const bool mayBeSlow = std::ranges::any_of(
      records, [](const FinishedRun& record) { return record.groupSize == 1 && isUnderReview(record); });
  return {mayBeSlow ? Kind::Rest : Kind::Group, status.nextStep};
}

}  // namespace burnin
