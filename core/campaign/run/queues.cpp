#include "core/campaign/run/queues.hpp"

#include <algorithm>

#include "core/api/reasons.hpp"

namespace burnin {

std::optional<Cause> whyQueued(const Context& context, const RunEvidence& evidence) {
  const auto& asks = context.test(evidence.run.step).asks;
  const auto isGated = [](const Pod* pod) {
    return pod->trouble && pod->trouble->reason == reasons::kQueued;
  };
  if ((evidence.job != nullptr && evidence.job->suspended) || std::ranges::any_of(evidence.pods, isGated)) {
    return {{reasons::kQueued, asks.queue.empty() ? "its run is suspended, or has a scheduling gate"
                                                  : "its run waits in the queue " + asks.queue}};
  }
  if (asks.scheduler.empty() || std::ranges::none_of(evidence.pods, &std::string::empty, &Pod::node))
    return std::nullopt;
  return {{reasons::kQueued, "its run waits for the scheduler " + asks.scheduler}};
}

bool hasQueuedTooLong(const Context& context, const CampaignNodes& group, const Cause& cause,
                      bool isAnyRunning) {
  const auto timeout = context.spec.nodes.waitTimeout;
  bool isOver = false;
  for (auto* member : group) {
    const auto waited = member->waitFor(cause, context.now);
    isOver = isOver || (waited >= timeout && !isAnyRunning);
    if (waited < timeout / 2 || !isAnyRunning) continue;
    member->stopWaiting();
    member->waitFor(cause, context.now);
  }
  return isOver;
}

bool leaveQueue(const Context& context, const CampaignNodes& group) {
  const auto& waiting = group.front()->status().waiting;
  if (!waiting || waiting->cause.reason != reasons::kQueued) return false;
  for (auto* member : group) {
    member->stopWaiting();
    member->edit().current->created = context.now;
  }
  return true;
}

}  // namespace burnin
