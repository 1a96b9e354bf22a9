#include "core/campaign/advance.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/campaign/agreement.hpp"
#include "core/campaign/campaign_status.hpp"
#include "core/campaign/logs.hpp"
#include "core/campaign/node_marks.hpp"
#include "core/campaign/obstacles.hpp"
#include "core/campaign/runs.hpp"
#include "core/campaign/scheduling.hpp"
#include "core/campaign/selection.hpp"
#include "core/campaign/verdicts.hpp"

namespace burnin {
namespace {

std::vector<Member> membersOf(const Context& context, const TakenNodes& taken) {
  std::vector<Member> members;
  const auto& uid = context.campaign.meta.uid;
  for (const auto* result : context.index.resultsByCampaign[uid]) {
    const auto* node = findByName(context.observed.nodes, result->spec.node);
    if (node == nullptr || node->meta.uid != result->spec.nodeUid) {
      members.emplace_back(*result, nullptr, Claim::Free);
    } else {
      members.emplace_back(*result, node,
                           taken.contains(node->meta.name) ? Claim::Theirs : claimOn(*node, uid));
    }
  }
  return members;
}

std::optional<Cause> whyRefused(const Context& context, const std::vector<Member>& members, int cap) {
  const auto& campaign = context.campaign;
  if (!campaign.spec) return {{"InvalidSpec", "the spec cannot be read: " + campaign.specError}};
  if (members.empty() && campaign.status.summary.total == 0) {
    return {{"NoNodesSelected", "spec.nodes matches no node"}};
  }
  const auto& drill = context.spec.drill;
  if (drill && std::ranges::find(members, drill->node, &Member::name) == members.end()) {
    return {{"DrillNodeNotSelected", fmt::format("spec.drill.node {} is not a selected node", drill->node)}};
  }
  int earliest = context.stepCount();
  for (const auto& member : members) {
    if (!member.status().verdict) earliest = std::min(earliest, member.status().nextStep);
  }
  for (int step = earliest; step < context.stepCount(); ++step) {
    const auto& [test, groupSize] = context.step(step);
    if (groupSize <= cap) continue;
    return {
        {"GroupTooLarge",
         fmt::format("test {} needs {} nodes at once, but spec.nodes and spec.concurrency.maxNodes allow {}",
                     test->name, groupSize, cap)}};
  }
  return std::nullopt;
}

/// Gives a verdict to a member that is between runs and has no more to come.
void concludeIfOver(const Context& context, Member& member, const std::optional<Cause>& refusal) {
  if (member.claim == Claim::Revoked && !member.status().reservationRemoved) {
    member.edit().reservationRemoved = true;
  }
  if (member.status().verdict || member.status().current) return;
  if (!context.campaign.spec) return concludeUnfinished(member, *refusal);

  const auto withdrawal = whyWithdrawn(context, member);
  const bool through = member.status().nextStep >= context.stepCount();
  if (through && std::ranges::any_of(member.status().runs, &FinishedRun::awaitsComparison)) {
    if (!withdrawal) return;
  } else if (through && member.claimed()) {
    // A node that lost a GPU or went down during the last test must not be passed.
    const auto obstacle = obstacleOf(context, member);
    if (!obstacle || obstacle->kind == Obstacle::Kind::Busy) return concludeFromRuns(member);
  }
  if (withdrawal) return concludeUnfinished(member, *withdrawal);
  if (const auto cause = whyOffLimits(context.spec.nodes, *member.node))
    return concludeUnfinished(member, *cause);
  if (refusal) concludeUnfinished(member, *refusal);
}

void addVerdictEvent(const Context& context, const Member& member, Action& action) {
  const auto& status = member.status();
  if (status.verdict == member.result->status.verdict || status.verdict == Verdict::Passed) return;
  action.urgent = action.urgent || status.verdict == Verdict::Failed;
  action.events.push_back(
      {.regarding = context.campaign.meta,
       .warning = true,
       .cause = {fmt::format("Node{}", nameOf(*status.verdict)),
                 fmt::format("{}: {}: {}", member.name(), status.cause.reason, status.cause.message)}});
}

void writeResults(const Context& context, const std::vector<Member>& members, Actions& actions) {
  std::unordered_map<std::string_view, size_t> actionOfRun;
  for (const auto& member : members) {
    if (!member.edited()) continue;
    const auto& run = member.status().current;
    const auto position =
        run ? actionOfRun.try_emplace(run->name, actions.size()).first->second : actions.size();
    if (position == actions.size()) actions.push_back({UpdateResults{}});
    auto& action = actions[position];
    std::get<UpdateResults>(action.change)
        .updates.push_back({member.result->meta, member.status(), member.witness});
    action.urgent = action.urgent || member.urgent;
    addVerdictEvent(context, member, action);
  }
}

/// Nodes follow only what is already stored, so a crash never leaves a taint without its result.
void writeNodes(const Context& context, const std::vector<Member>& members, int cap, TakenNodes& taken,
                Actions& actions) {
  auto claims = std::ranges::count_if(members, &Member::claimed);
  for (const auto& member : members) {
    const auto& stored = member.result->status;
    if (stored.needsReservation) {
      // This runs nothing and ends in the verdict, so it does not wait for a slot.
      if (member.claim != Claim::Free || !member.status().needsReservation) continue;
      taken.insert(member.name());
      actions.push_back(reserve(*member.node, context.campaign.meta.uid));
      actions.back().urgent = true;
    } else if (member.claimed()) {
      const bool inUse = member.wanted || member.edited() || stored.current ||
                         context.index.nodesWithOurLivePods.contains(member.name());
      if (stored.verdict == Verdict::Failed || !inUse) actions.push_back(handBack(context, member));
    } else if (member.wanted && claims < cap) {
      ++claims;
      taken.insert(member.name());
      actions.push_back(reserve(*member.node, context.campaign.meta.uid));
    }
  }
}

Progress testNodes(const Context& context, TakenNodes& taken, Actions& actions) {
  const auto& campaign = context.campaign;
  auto members = membersOf(context, taken);
  Members all;
  for (auto& member : members) all.push_back(&member);
  const int total = campaign.status.summary.total;
  const int cap = std::min(total, context.spec.maxNodes.of(total));
  const auto refusal = whyRefused(context, members, cap);
  const bool stopping = context.spec.suspend || campaign.meta.deleted;

  followRuns(context, all, stopping, actions);
  compareNodes(context, all);
  for (auto& member : members) {
    takeLogs(context, member);
    concludeIfOver(context, member, refusal);
    // Time spent suspended is not time spent waiting.
    if (stopping) {
      member.stopWaiting();
    } else {
      noteWaitForPeers(context, member);
    }
  }
  if (!stopping && !refusal) schedule(context, all, cap);
  writeResults(context, members, actions);
  writeNodes(context, members, cap, taken, actions);

  return {.selected = true,
          .quiet = std::ranges::none_of(members, &Member::claimed) &&
                   !context.index.campaignsWithWorkloads.contains(campaign.meta.uid),
          .refusal = refusal};
}

}  // namespace

void advance(const Context& context, TakenNodes& taken, Actions& actions) {
  const auto& campaign = context.campaign;
  Progress progress;
  if (campaign.status.started) {
    progress = testNodes(context, taken, actions);
  } else if (context.spec.suspend || campaign.meta.deleted) {
    progress.quiet = true;
  } else {
    const auto missing = missingResults(context);
    for (const auto& spec : missing) actions.push_back({CreateResult{spec}});
    progress.selected = missing.empty();
  }
  if (campaign.meta.deleted) return;
  const auto& results = context.index.resultsByCampaign[campaign.meta.uid];
  if (auto action = updateStatus(campaign, results, progress, context.now)) {
    // Progress stays visible while thousands of other writes queue.
    action->urgent = true;
    actions.push_back(std::move(*action));
  }
}

}  // namespace burnin
