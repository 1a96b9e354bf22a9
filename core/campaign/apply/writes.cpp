#include "core/campaign/apply/writes.hpp"

#include <fmt/core.h>

#include "core/api/reasons.hpp"
#include "core/campaign/apply/guard.hpp"
#include "core/campaign/apply/limit_changes.hpp"
#include "core/campaign/apply/marks.hpp"
#include "core/campaign/model/bulk.hpp"
#include "core/campaign/model/hiding.hpp"
#include "core/campaign/model/node_history.hpp"

namespace burnin {
namespace {

void addVerdictEvent(const Context& context, const CampaignNode& member, Action& action) {
  const auto& status = member.status();
  if (!status.verdict || status.verdict == member.result->status.verdict || status.verdict == Verdict::Passed)
    return;
  action.urgent = action.urgent || status.verdict == Verdict::Failed;
  action.events.push_back({.regarding = context.campaign.meta,
                           .warning = true,
                           .cause = {fmt::format("Node{}", nameOf(*status.verdict)),
                                     fmt::format("{}: {}: {}", member.name(), status.cause.reason,
                                                 publicMessageOf(status, member.result->meta))}});
}

void addOutageEvent(const CampaignNode& member, Action& action) {
  const auto& outages = member.status().outages;
  if (outages.size() == member.result->status.outages.size()) return;
  action.events.push_back({.subject = Event::Subject::Node,
                           .regarding = member.node->meta,
                           .warning = true,
                           .cause = {reasons::kNodeWentDown,
                                     "it rebooted or became NotReady during test " + outages.back().test}});
}

/// A member between runs is a group of its own.
std::vector<CampaignNodes> editedByRun(const CampaignNodes& members) {
  std::vector<CampaignNodes> groups;
  std::unordered_map<std::string_view, size_t> groupOfRun;
  for (auto* member : members) {
    if (!member->edited()) continue;
    const auto& run = member->status().current;
    const auto position =
        run ? groupOfRun.try_emplace(run->name, groups.size()).first->second : groups.size();
    if (position == groups.size()) groups.emplace_back();
    groups[position].push_back(member);
  }
  return groups;
}

std::optional<Action> handBackIfDue(const Context& context, const CampaignNode& member, const Budget& budget,
                                    Allowance& handovers) {
  const auto& stored = member.result->status;
  if (stored.verdict != Verdict::Failed) {
    const bool inUse = member.wanted || member.edited() || stored.current ||
                       context.index.nodesWithOurLivePods.contains(member.name());
    return inUse || !handovers.take() ? std::nullopt : handBack(context, member);
  }
  if (member.status().verdict != Verdict::Failed) return std::nullopt;
  if (isReadyForTaint(context, member, budget)) return handBack(context, member);
  if (member.status().withheld != stored.withheld ||
      isToBeTainted(*member.node, context.spec, member.result->status))
    return std::nullopt;
  return handBack(context, member);
}

}  // namespace

void writeResults(const Context& context, const CampaignNodes& members, Actions& actions) {
  Allowance allowance;
  for (const auto& group : editedByRun(members)) {
    Action action{.urgent = std::ranges::any_of(group, &CampaignNode::urgent)};
    for (const auto* member : group) {
      addVerdictEvent(context, *member, action);
      addOutageEvent(*member, action);
    }
    if (!action.urgent && !allowance.take()) continue;
    auto& updates = action.change.emplace<UpdateResults>().updates;
    for (const auto* member : group) {
      auto status = member->status();
      if (status.verdict && !member->result->status.verdict && !status.lastStart) status.judged = context.now;
      updates.push_back({member->result->meta, std::move(status), member->precondition});
    }
    actions.push_back(std::move(action));
  }
}

std::optional<Action> handBack(const Context& context, const CampaignNode& member) {
  return markNode(*member.node,
                  {member.claimed() ? Grounds::Reservation::End : Grounds::Reservation::Keep,
                   &context.campaign, &context.spec, member.result, recordOf(context.observed, *member.node)},
                  context.now);
}

void writeNodes(const Context& context, const CampaignNodes& members, Capacity capacity, const Budget& budget,
                TakenNodes& taken, Actions& actions) {
  for (const auto* member : members) {
    if (member->claimed()) capacity.occupy(member->node);
  }
  Allowance reservations;
  Allowance handovers;
  const auto take = [&](const CampaignNode& member, bool urgent) {
    capacity.occupy(member.node);
    taken.insert(member.name());
    if (!urgent && !reservations.take()) return;
    add(actions,
        markNode(*member.node, {Grounds::Reservation::Take, &context.campaign, &context.spec}, context.now));
    actions.back().urgent = urgent;
  };
  const auto retract = [&](const CampaignNode& member) {
    if (member.isFailedOnlyForThis()) add(actions, handBack(context, member));
  };
  for (const auto* member : members) {
    const auto& stored = member->result->status;
    if (awaitsRetraction(context, *member)) {
      if (stored.verdict != Verdict::Failed) retract(*member);
    } else if (stored.needsReservation) {
      // This runs nothing and ends in the verdict, so it does not wait for room.
      if (member->claim == Claim::Free && member->status().needsReservation) take(*member, true);
    } else if (member->claimed()) {
      add(actions, handBackIfDue(context, *member, budget, handovers));
    } else if (member->status().withheld == Withheld::SuspectTest &&
               stored.withheld == Withheld::SuspectTest) {
      retract(*member);
    } else if (member->wanted && capacity.has(member->node)) {
      take(*member, false);
    }
  }
}

}  // namespace burnin
