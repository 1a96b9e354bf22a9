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

std::optional<Action> endReservation(const Context& context, const Member& member, const Budget& budget) {
  const auto& stored = member.result->status;
  if (stored.verdict != Verdict::Failed) {
    const bool inUse = member.wanted || member.edited() || stored.current ||
                       context.index.nodesWithOurLivePods.contains(member.name());
    return inUse ? std::nullopt : std::optional{handBack(context, member)};
  }
  if (member.status().withheld != stored.withheld) return std::nullopt;
  if (!isToBeTainted(context, member)) return handBack(context, member);
  return budget.covers(*member.node, context.campaign.meta.uid) ? std::optional{quarantine(context, member)}
                                                                : std::nullopt;
}

}  // namespace

void writeResults(const Context& context, const Members& members, Actions& actions) {
  std::unordered_map<std::string_view, size_t> actionOfRun;
  for (const auto* member : members) {
    if (!member->edited()) continue;
    const auto& run = member->status().current;
    const auto position =
        run ? actionOfRun.try_emplace(run->name, actions.size()).first->second : actions.size();
    if (position == actions.size()) actions.push_back({UpdateResults{}});
    auto& action = actions[position];
    std::get<UpdateResults>(action.change)
        .updates.push_back({member->result->meta, member->status(), member->witness});
    action.urgent = action.urgent || member->urgent;
    addVerdictEvent(context, *member, action);
    addOutageEvent(*member, action);
  }
}

void writeNodes(const Context& context, const Members& members, Room room, const Budget& budget,
                TakenNodes& taken, Actions& actions) {
  for (const auto* member : members) {
    if (member->claimed()) room.occupy(member->node);
  }
  size_t reserved = 0;
  const auto take = [&](const Member& member, bool urgent) {
    room.occupy(member.node);
    taken.insert(member.name());
    if (!urgent && ++reserved > kBulkPerDecision) return;
    actions.push_back(reserve(*member.node, context.campaign.meta.uid, context.spec.yields));
    actions.back().urgent = urgent;
  };
  for (const auto* member : members) {
    const auto& stored = member->result->status;
    if (stored.needsReservation) {
      // This runs nothing and ends in the verdict, so it does not wait for room.
      if (member->claim == Claim::Free && member->status().needsReservation) take(*member, true);
    } else if (member->claimed()) {
      if (auto action = endReservation(context, *member, budget)) actions.push_back(std::move(*action));
    } else if (member->status().withheld == Withheld::SuspectTest &&
               stored.withheld == Withheld::SuspectTest) {
      if (isQuarantinedFor(*member)) actions.push_back(liftQuarantine(context, *member));
    } else if (member->wanted && room.has(member->node)) {
      take(*member, false);
    }
  }
}

}  // namespace burnin
