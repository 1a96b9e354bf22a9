#include "core/campaign/schedule/next_task.hpp"

#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/progress.hpp"

namespace burnin {
namespace {

/// A GPU that was lost in the last test is a matter of its own, which need not wait for peers.
bool hasLostDevices(const Context& context, const CampaignNode& member) {
  return member.held() && lacksDevices(obstacleOf(context, member));
}

}  // namespace

NextTask nextTaskOf(const Context& context, const CampaignNode& member) {
  const auto& status = member.status();
  const auto phase = context.phaseOf(status);
  if (member.heldUp || phase > NodePhase::AwaitingPeers || awaitsExcuse(status)) return {};
  if (const auto* tally = stepToRepeat(status)) return {NextTask::Kind::Alone, tally->step, Purpose::Repeat};
  if (isThrough(context, status))
    return {phase == NodePhase::Ready || hasLostDevices(context, member) ? NextTask::Kind::Verdict
                                                                         : NextTask::Kind::None};
  if (phase == NodePhase::AwaitingPeers) return {};
  return {context.step(status.nextStep).groupSize == 1 ? NextTask::Kind::Alone : NextTask::Kind::Group,
          status.nextStep};
}

}  // namespace burnin
