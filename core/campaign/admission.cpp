#include "core/campaign/admission.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/names.hpp"
#include "core/campaign/agreement.hpp"
#include "core/campaign/assessment.hpp"
#include "core/campaign/obstacles.hpp"
#include "core/campaign/verdicts.hpp"

namespace burnin {
namespace {

using Kind = Obstacle::Kind;

struct Blocked {
  Member* member;
  Obstacle obstacle;
};

/// A pool's members by what they can do now.
struct Queue {
  Members running;
  Members available;
  std::vector<Blocked> blocked;
  /// Through with their own tests, and free to make up a group for others.
  Members spares;
  /// All that may yet be in a group, if we wait.
  int potential = 0;
};

bool canStandIn(const Context& context, const Member& member) {
  const auto& status = member.status();
  return status.nextStep >= context.stepCount() && status.verdict != Verdict::Failed &&
         !whyWithdrawn(context, member) && !whyOffLimits(context.spec.nodes, *member.node) &&
         member.node->labels.find(names::kVerdictLabel) != nameOf(Verdict::Failed);
}

/// A node with no test left needs only a moment's reservation for its verdict, and need not be idle for that.
std::optional<Obstacle> obstacleToTurn(const Context& context, const Member& member, bool resting) {
  auto obstacle = obstacleOf(context, member);
  const bool needsOnlyVerdict = !resting && member.status().nextStep >= context.stepCount();
  return obstacle && obstacle->kind == Kind::Busy && needsOnlyVerdict ? std::nullopt : obstacle;
}

Queue queueOf(const Context& context, const Members& pool) {
  Queue queue;
  for (auto* member : pool) {
    const auto& status = member->status();
    const bool resting = status.verdict || awaitsPeers(context, *member);
    if (resting && !status.current && !canStandIn(context, *member)) continue;
    ++queue.potential;
    if (status.current) {
      queue.running.push_back(member);
    } else if (auto obstacle = obstacleToTurn(context, *member, resting); !obstacle) {
      (resting ? queue.spares : queue.available).push_back(member);
    } else if (!resting) {
      queue.blocked.push_back({member, std::move(*obstacle)});
    }
  }
  // Nodes that we hold go first and the furthest along before them, so that slots come free soon.
  std::ranges::stable_sort(queue.available, std::greater{}, [](const Member* member) {
    return std::pair{member->held(), member->status().nextStep};
  });
  std::ranges::stable_sort(queue.spares, std::greater{}, [](const Member* member) {
    return std::pair{member->status().verdict == Verdict::Passed, member->held()};
  });
  std::ranges::stable_partition(queue.blocked, [](const Blocked& entry) { return entry.member->held(); });
  return queue;
}

void skipImpossibleGroups(const Context& context, const Queue& queue) {
  for (auto* member : queue.available) {
    const int step = member->status().nextStep;
    if (step >= context.stepCount() || context.step(step).groupSize <= queue.potential) continue;
    const Cause cause{"NotEnoughNodes", fmt::format("only {} like nodes are left", queue.potential)};
    recordRun(context, *member, step, inconclusive(cause), {});
  }
}

/// Keeps as many spares as the groups ahead lack. If the next group cannot be had even with them,
/// lets go of its nodes: two campaigns that each held a part would wait for each other.
void planGroups(const Context& context, Queue& queue) {
  int earliest = context.stepCount();
  for (const auto* members : {&queue.running, &queue.available}) {
    for (const auto* member : *members) earliest = std::min(earliest, member->status().nextStep);
  }
  int largest = 0;
  for (int step = earliest; step < context.stepCount(); ++step) {
    largest = std::max(largest, context.step(step).groupSize);
  }
  const auto draining =
      std::ranges::count(queue.blocked, Kind::Busy, [](const Blocked& entry) { return entry.obstacle.kind; });
  const auto atHand = std::ssize(queue.running) + std::ssize(queue.available) + draining;
  const auto lacking = std::clamp<ptrdiff_t>(largest - atHand, 0, std::ssize(queue.spares));
  queue.spares.resize(static_cast<size_t>(lacking));

  if (earliest == context.stepCount() || atHand + lacking >= context.step(earliest).groupSize) return;
  const Cause cause{"NoPartners", fmt::format("too few like nodes are free for a group of {}",
                                              context.step(earliest).groupSize)};
  for (auto* member : queue.available) queue.blocked.push_back({member, {Kind::NoPartners, cause}});
  queue.available.clear();
  queue.spares.clear();
}

Duration patienceWith(const Context& context, Kind kind) {
  if (kind == Kind::NoDevices || kind == Kind::MissingDevices) return context.patience.devices;
  return kind == Kind::Refused ? context.patience.start : context.spec.nodes.waitTimeout;
}

void wait(const Context& context, const Blocked& entry) {
  auto& member = *entry.member;
  const auto& [kind, cause] = entry.obstacle;
  const bool outlasted = member.waitFor(cause, context.now) >= patienceWith(context, kind);
  const auto total = context.now - member.status().waiting->began;
  // A node in a reboot loop meets a new obstacle before it has outlasted the last.
  const bool flaps =
      kind != Kind::MissingDevices && total >= context.spec.nodes.waitTimeout + context.patience.devices;
  if (outlasted && kind == Kind::MissingDevices) {
    // Only a node that we hold can be quarantined.
    if (!member.held()) return;
    member.witness = {Witness::Kind::Node, member.node->meta};
    conclude(member, Verdict::Failed, cause);
  } else if (outlasted && kind == Kind::NoDevices) {
    conclude(member, Verdict::Inconclusive, cause);
  } else if (outlasted || flaps) {
    const auto waited = formatDuration(std::chrono::floor<std::chrono::seconds>(total));
    concludeUnfinished(member, {cause.reason, fmt::format("{} (waited {})", cause.message, waited)});
  }
}

}  // namespace

Members admit(const Context& context, const Members& pool, int& slots) {
  auto queue = queueOf(context, pool);
  skipImpossibleGroups(context, queue);
  planGroups(context, queue);

  Members admitted;
  const auto offerSlot = [&](Member* member) {
    if (slots <= 0) return;
    --slots;
    member->wanted = true;
    admitted.push_back(member);
  };
  // These waits are short, and need a reservation or an attempt at one.
  for (const auto& [member, obstacle] : queue.blocked) {
    if (obstacle.kind == Kind::MissingDevices || obstacle.kind == Kind::Refused) offerSlot(member);
  }
  for (auto* member : queue.available) {
    member->stopWaiting();
    offerSlot(member);
  }
  for (auto* member : queue.spares) offerSlot(member);

  // A wait is counted from when the node's turn has come, not while others go ahead of it.
  const bool turnHasCome = slots > 0;
  for (const auto& entry : queue.blocked) {
    // Reserving drains a busy node. It would keep the device plugin's pod off a node that lacks one.
    if (entry.obstacle.kind == Kind::Busy) offerSlot(entry.member);
    if (turnHasCome || entry.member->wanted || entry.member->status().waiting) wait(context, entry);
  }
  return admitted;
}

}  // namespace burnin
