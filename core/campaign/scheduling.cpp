#include "core/campaign/scheduling.hpp"

#include <algorithm>

#include "core/campaign/course.hpp"
#include "core/campaign/grouping.hpp"
#include "core/campaign/obstacles.hpp"
#include "core/campaign/outages.hpp"
#include "core/campaign/pairing.hpp"
#include "core/campaign/waiting.hpp"

namespace burnin {
namespace {

using Kind = Obstacle::Kind;

bool hasErrand(const Member& member) { return member.errand.kind != Errand::Kind::Rest; }

bool isBlockedBy(const Member& member, Kind kind) {
  return hasErrand(member) && member.obstacle && member.obstacle->kind == kind;
}

/// A node need not be idle to receive its verdict.
bool isBlocked(const Member& member) {
  return hasErrand(member) && member.obstacle &&
         !(member.errand.kind == Errand::Kind::Verdict && member.obstacle->kind == Kind::Busy);
}

bool isRunning(const Member* member) { return member->status().current.has_value(); }

bool isActive(const Member* member) { return isRunning(member) || member->placed; }

/// These are short, and need a reservation or an attempt at one.
void holdBriefly(const Members& members, Dispatch& dispatch) {
  auto brief = select(members, [](const Member& member) {
    return isBlockedBy(member, Kind::MissingDevices) || isBlockedBy(member, Kind::Refused) ||
           (member.errand.kind == Errand::Kind::Verdict && !isBlocked(member));
  });
  std::ranges::stable_partition(brief, &Member::held);
  for (auto* member : brief) dispatch.hold(*member);
}

void launchSingles(const Context& context, const Members& pool, Dispatch& dispatch, Among among) {
  auto ready = select(pool, [&](const Member& member) {
    return member.errand.kind == Errand::Kind::Alone && isIdle(member) &&
           (among == Among::All || member.held());
  });
  std::ranges::stable_sort(ready, std::greater{},
                           [&](const Member* member) { return positionOf(context, member->status()); });
  for (auto* member : ready) dispatch.launch(member->errand.step, {{member, member->errand.purpose}});
}

/// While others are on their way, a new node would only take the room that their group needs.
void holdForFirstGroup(const Context& context, const Members& pool, Dispatch& dispatch) {
  if (std::ranges::none_of(pool, isActive)) return;
  for (auto* member : pool) {
    if (member->errand.kind == Errand::Kind::Group && member->held() && !member->obstacle &&
        member->status().turn == 0 && context.step(member->errand.step).shape != Shape::AllPairs) {
      dispatch.hold(*member);
    }
  }
}

void launchRuns(const Context& context, const std::vector<Members>& pools, Dispatch& dispatch) {
  std::vector<Cohorts> cohorts;
  cohorts.reserve(pools.size());
  for (const auto& pool : pools) {
    pairSuspects(context, pool, dispatch, Partners::Promising);
    drawGroups(context, pool, cohorts.emplace_back(context, pool), dispatch, Among::Held);
    launchSingles(context, pool, dispatch, Among::Held);
    holdForFirstGroup(context, pool, dispatch);
  }
  for (size_t i = 0; i < pools.size(); ++i) {
    drawGroups(context, pools[i], cohorts[i], dispatch, Among::All);
    launchSingles(context, pools[i], dispatch, Among::All);
    pairSuspects(context, pools[i], dispatch, Partners::Any);
  }
}

/// A wait is counted from when the node's turn has come, not while others go ahead of it.
void waitAtObstacles(const Context& context, const Members& members, Dispatch& dispatch) {
  auto blocked = select(members, isBlocked);
  std::ranges::stable_partition(blocked, &Member::held);
  const auto due = select(blocked, [&](const Member& member) {
    return dispatch.hasRoomFor(member) || member.wanted || member.status().waiting;
  });
  // Reserving drains a busy node. It would keep the device plugin's pod off a node that lacks one.
  for (auto* member : blocked) {
    if (isBlockedBy(*member, Kind::Busy)) dispatch.hold(*member);
  }
  for (auto* member : due) waitAtObstacle(context, *member);
}

/// Nothing is under way or timed, here or in a campaign that shares our room, that could let a member go on.
bool isStalled(const Members& members, const Dispatch& dispatch) {
  return !dispatch.sharesRoom() && std::ranges::none_of(members, [](const Member* member) {
    return isActive(member) || member->wanted || isBlocked(*member) ||
           (!member->status().verdict && hasPendingOutage(member->status()));
  });
}

}  // namespace

void schedule(const Context& context, const Members& members, const std::vector<Members>& pools, Room room) {
  for (auto* member : members) {
    if (member->node != nullptr && !isRunning(member)) member->obstacle = obstacleOf(context, *member);
  }
  Dispatch dispatch{context, members, std::move(room)};
  holdBriefly(members, dispatch);
  launchRuns(context, pools, dispatch);
  if (std::ranges::none_of(members, isActive) && !dispatch.sharesRoom()) {
    giveUpOnSuspects(context, members);
  }
  if (isStalled(members, dispatch)) {
    for (auto* member : select(members, hasErrand)) {
      member->obstacle = {Kind::NoPartners, {"NoPartners", "no group can be formed within the caps"}};
    }
  }
  waitAtObstacles(context, members, dispatch);

  // Holding a node while nothing happens could deadlock with a cap or another campaign.
  const bool isUnderWay =
      std::ranges::any_of(members, isActive) || std::ranges::any_of(members, &Member::edited);
  const bool isDraining = std::ranges::any_of(members, &Member::wanted);
  for (auto* member : members) {
    if (member->status().verdict || isRunning(member) || isBlocked(*member)) continue;
    if (member->held() && (isUnderWay || (isDraining && hasErrand(*member)))) dispatch.hold(*member);
    if (hasErrand(*member)) {
      member->stopWaiting();
    } else {
      noteRest(context, *member);
    }
  }
}

}  // namespace burnin
