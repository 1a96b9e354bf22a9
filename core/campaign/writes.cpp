#include "core/campaign/writes.hpp"

#include <fmt/core.h>

#include "core/campaign/bulk.hpp"
#include "core/campaign/guard.hpp"
#include "core/campaign/node_marks.hpp"

namespace burnin {
namespace {

void addVerdictEvent(const Context& context, const Member& member, Action& action) {
  const auto& status = member.status();
  if (!status.verdict || status.verdict == member.result->status.verdict || status.verdict == Verdict::Passed)
    return;
  action.urgent = action.urgent || status.verdict == Verdict::Failed;
  action.events.push_back(
      {.regarding = context.campaign.meta,
       .warning = true,
       .cause = {fmt::format("Node{}", nameOf(*status.verdict)),
                 fmt::format("{}: {}: {}", member.name(), status.cause.reason, status.cause.message)}});
}

void addOutageEvent(const Member& member, Action& action) {
  const auto& outages = member.status().outages;
  if (outages.size() == member.result->status.outages.size()) return;
  action.events.push_back(
      {.subject = Event::Subject::Node,
       .regarding = member.node->meta,
       .warning = true,
       .cause = {"NodeWentDown", "it rebooted or became NotReady during test " + outages.back().test}});
}

/// A member between runs is a group of its own.
std::vector<Members> editedByRun(const Members& members) {
  std::vector<Members> groups;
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

std::optional<Action> endReservation(const Context& context, const Member& member, const Budget& budget,
                                     Allowance& handovers) {
  const auto& stored = member.result->status;
  if (stored.verdict != Verdict::Failed) {
    const bool inUse = member.wanted || member.edited() || stored.current ||
                       context.index.nodesWithOurLivePods.contains(member.name());
    return inUse || !handovers.take() ? std::nullopt : std::optional{handBack(context, member)};
  }
  if (isReadyForTaint(context, member, budget)) return quarantine(context, member);
  if (member.status().withheld != stored.withheld || isToBeTainted(context, member)) return std::nullopt;
  return handBack(context, member);
}

}  // namespace

void writeResults(const Context& context, const Members& members, Actions& actions) {
  Allowance allowance;
  for (const auto& group : editedByRun(members)) {
    Action action{.urgent = std::ranges::any_of(group, &Member::urgent)};
    for (const auto* member : group) {
      addVerdictEvent(context, *member, action);
      addOutageEvent(*member, action);
    }
    if (!action.urgent && !allowance.take()) continue;
    auto& updates = action.change.emplace<UpdateResults>().updates;
    for (const auto* member : group)
      updates.push_back({member->result->meta, member->status(), member->witness});
    actions.push_back(std::move(action));
  }
}

void writeNodes(const Context& context, const Members& members, Room room, const Budget& budget,
                TakenNodes& taken, Actions& actions) {
  for (const auto* member : members) {
    if (member->claimed()) room.occupy(member->node);
  }
  Allowance reservations;
  Allowance handovers;
  const auto take = [&](const Member& member, bool urgent) {
    room.occupy(member.node);
    taken.insert(member.name());
    if (!urgent && !reservations.take()) return;
    actions.push_back(reserve(*member.node, context.campaign.meta.uid, context.spec.yields));
    actions.back().urgent = urgent;
  };
  for (const auto* member : members) {
    const auto& stored = member->result->status;
    if (stored.needsReservation) {
      // This runs nothing and ends in the verdict, so it does not wait for room.
      if (member->claim == Claim::Free && member->status().needsReservation) take(*member, true);
    } else if (member->claimed()) {
      if (auto action = endReservation(context, *member, budget, handovers))
        actions.push_back(std::move(*action));
    } else if (member->status().withheld == Withheld::SuspectTest &&
               stored.withheld == Withheld::SuspectTest) {
      if (isQuarantinedFor(*member)) actions.push_back(liftQuarantine(context, *member));
    } else if (member->wanted && room.has(member->node)) {
      take(*member, false);
    }
  }
}

}  // namespace burnin
