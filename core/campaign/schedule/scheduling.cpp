#include "core/campaign/schedule/scheduling.hpp"

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/campaign/judge/outages.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/schedule/grouping.hpp"
#include "core/campaign/schedule/pairing.hpp"
#include "core/campaign/schedule/waiting.hpp"

namespace burnin {
namespace {

using Kind = Obstacle::Kind;

bool hasTask(const CampaignNode& member) { return member.next.kind != NextTask::Kind::None; }

bool isBlockedBy(const CampaignNode& member, Kind kind) {
  return hasTask(member) && member.obstacle && member.obstacle->kind == kind;
}

/// A node need not be idle to receive its verdict.
bool isBlocked(const CampaignNode& member) {
  return hasTask(member) && member.obstacle &&
         !(member.next.kind == NextTask::Kind::Verdict && member.obstacle->kind == Kind::Busy);
}

bool isRunning(const CampaignNode* member) { return member->status().current.has_value(); }

bool isActive(const CampaignNode* member) { return isRunning(member) || member->placed; }

/// Under a cap, its place is about to be free for a suspect's partner.
bool isMakingRoom(const CampaignNode* member) {
  return member->status().verdict ? member->claimed()
                                  : member->wanted && member->next.kind == NextTask::Kind::Verdict;
}

/// These are short, and need a reservation or an attempt at one.
void holdBriefly(const CampaignNodes& members, Dispatch& dispatch) {
  auto brief = select(members, [](const CampaignNode& member) {
    return (hasTask(member) && lacksDevices(member.obstacle)) || isBlockedBy(member, Kind::Refused) ||
           (member.next.kind == NextTask::Kind::Verdict && !isBlocked(member));
  });
  std::ranges::stable_partition(brief, &CampaignNode::held);
  for (auto* member : brief) dispatch.hold(*member);
}

void launchSingles(const Context& context, const CampaignNodes& pool, Dispatch& dispatch, Among among) {
  auto ready = select(pool, [&](const CampaignNode& member) {
    return member.next.kind == NextTask::Kind::Alone && isIdle(member) &&
           (among == Among::All || member.held());
  });
  std::ranges::stable_sort(ready, std::greater{},
                           [&](const CampaignNode* member) { return positionOf(context, member->status()); });
  for (auto* member : ready) dispatch.launch(member->next.step, {{member, member->next.purpose}});
}

/// While others are on their way, a new node would only take the room that their group needs.
void holdForFirstGroup(const Context& context, const CampaignNodes& pool, Dispatch& dispatch) {
  if (std::ranges::none_of(pool, isActive)) return;
  for (auto* member : pool) {
    if (member->next.kind == NextTask::Kind::Group && member->held() && !member->obstacle &&
        member->status().turn == 0 && context.step(member->next.step).shape != Shape::AllPairs) {
      dispatch.hold(*member);
    }
  }
}

void launchRuns(const Context& context, const std::vector<CampaignNodes>& pools, Dispatch& dispatch) {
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
void waitAtObstacles(const Context& context, const CampaignNodes& members, Dispatch& dispatch) {
  auto blocked = select(members, isBlocked);
  std::ranges::stable_partition(blocked, &CampaignNode::held);
  const auto due = select(blocked, [&](const CampaignNode& member) {
    return dispatch.hasCapacityFor(member) || member.wanted || member.status().waiting;
  });
  // Reserving drains a busy node. It would keep the device plugin's pod off a node that lacks one.
  for (auto* member : blocked) {
    if (isBlockedBy(*member, Kind::Busy)) dispatch.hold(*member);
  }
  for (auto* member : due) waitAtObstacle(context, *member);
}

/// Nothing is under way or timed, here or in a campaign that shares our room, that could let a member go on.
bool isStalled(const CampaignNodes& members, const Dispatch& dispatch) {
  return !dispatch.sharesCapacity() && std::ranges::none_of(members, [](const CampaignNode* member) {
    return isActive(member) || member->wanted || isBlocked(*member) ||
           (!member->status().verdict && hasPendingOutage(member->status()));
  });
}

}  // namespace

void schedule(const Context& context, const CampaignNodes& members, const std::vector<CampaignNodes>& pools,
              Capacity capacity) {
  for (auto* member : members) {
    if (member->node != nullptr && !isRunning(member)) member->obstacle = obstacleOf(context, *member);
  }
  Dispatch dispatch{context, members, std::move(capacity)};
  holdBriefly(members, dispatch);
  launchRuns(context, pools, dispatch);
  if (std::ranges::none_of(members, isActive) && std::ranges::none_of(members, isMakingRoom) &&
      !dispatch.sharesCapacity())
    giveUpOnSuspects(context, members);
  if (isStalled(members, dispatch)) {
    for (auto* member : select(members, hasTask)) {
      member->obstacle = {Kind::NoPartners, {reasons::kNoPartners, "no group can be formed within the caps"}};
    }
  }
  waitAtObstacles(context, members, dispatch);

  // Holding a node while nothing happens could deadlock with a cap or another campaign.
  const bool isUnderWay =
      std::ranges::any_of(members, isActive) || std::ranges::any_of(members, &CampaignNode::edited);
  const bool isDraining = std::ranges::any_of(members, &CampaignNode::wanted);
  for (auto* member : members) {
    if (member->status().verdict || isRunning(member) || isBlocked(*member)) continue;
    if (member->held() && (isUnderWay || (isDraining && hasTask(*member)))) dispatch.hold(*member);
    if (hasTask(*member)) {
      member->stopWaiting();
    } else {
      noteRest(context, *member);
    }
  }
}

}  // namespace burnin
