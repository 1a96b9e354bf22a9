#include "core/campaign/advance.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/names.hpp"
#include "core/campaign/agreement.hpp"
#include "core/campaign/bulk.hpp"
#include "core/campaign/campaign_status.hpp"
#include "core/campaign/course.hpp"
#include "core/campaign/domains.hpp"
#include "core/campaign/errands.hpp"
#include "core/campaign/guard.hpp"
#include "core/campaign/inquiry.hpp"
#include "core/campaign/logs.hpp"
#include "core/campaign/node_marks.hpp"
#include "core/campaign/obstacles.hpp"
#include "core/campaign/outages.hpp"
#include "core/campaign/past.hpp"
#include "core/campaign/pool.hpp"
#include "core/campaign/refusal.hpp"
#include "core/campaign/review.hpp"
#include "core/campaign/runs.hpp"
#include "core/campaign/scheduling.hpp"
#include "core/campaign/selection.hpp"
#include "core/campaign/unfinished.hpp"
#include "core/campaign/verdicts.hpp"
#include "core/campaign/writes.hpp"
#include "core/campaign/yielding.hpp"

namespace burnin {
namespace {

std::vector<Member> membersOf(const Context& context, const TakenNodes& taken) {
  std::vector<Member> members;
  const auto& uid = context.campaign.meta.uid;
  const auto& results = context.index.resultsByCampaign[uid];
  members.reserve(results.size());
  for (const auto* result : results) {
    const auto* node = findByName(context.observed.nodes, result->spec.node);
    if (node == nullptr || node->meta.uid != result->spec.nodeUid) {
      members.emplace_back(*result, nullptr, Claim::Free);
    } else {
      members.emplace_back(*result, node,
                           taken.contains(node->meta.name) ? Claim::Theirs : claimOn(*node, uid));
    }
    members.back().seat = static_cast<int>(members.size()) - 1;
  }
  return members;
}

/// Gives a verdict to a member that is between runs and has no more to come.
void concludeIfOver(const Context& context, Member& member, const std::optional<Cause>& refusal) {
  const auto& status = member.status();
  if (status.verdict || status.current) return;
  if (!context.campaign.spec) return concludeUnfinished(member, *refusal);
  if (isAccused(status)) return;
  const auto withdrawal = whyWithdrawn(context, member);
  if (member.errand.kind == Errand::Kind::Verdict && member.claimed()) {
    // A node that lost a GPU or went down during the last test must not be passed.
    const auto obstacle = obstacleOf(context, member);
    if (!obstacle || obstacle->kind == Obstacle::Kind::Busy) return concludeFromRuns(member);
  }
  if (withdrawal) return concludeUnfinished(member, *withdrawal);
  const bool hasRunsLeft =
      !isThrough(context, status) || status.inquiry || member.errand.kind == Errand::Kind::Alone;
  if (!hasRunsLeft && member.errand.kind == Errand::Kind::Rest) return;
  if (const auto cause = hasRunsLeft ? whyYields(context, member) : std::nullopt)
    return concludePreempted(member, *cause);
  if (const auto cause = whyOffLimits(context.spec.nodes, *member.node))
    return concludeUnfinished(member, *cause);
  if (refusal) return concludeUnfinished(member, *refusal);
  if (hasRunsLeft && context.pastDeadline()) {
    concludeUnfinished(member, {"DeadlineExceeded", fmt::format("the campaign's deadline of {} passed",
                                                                formatDuration(*context.spec.deadline))});
  }
}

/// Everything that follows from the reports so far, each part resting on those before it.
void judge(const Context& context, const Members& members, const std::vector<Members>& pools, bool refused) {
  compareNodes(context, members);
  reviewMeasurements(context, members);
  weighCrashes(context, members);
  settleAccusations(context, members);
  advanceInquiries(context, members);
  for (const auto& pool : pools) {
    if (!refused) skipSteps(context, pool);
    for (auto* member : pool) {
      if (!member->status().inquiry) member->errand = errandOf(context, *member);
    }
  }
}

Progress testNodes(const Context& context, TakenNodes& taken, Budget& budget, Actions& actions) {
  const auto& campaign = context.campaign;
  auto owned = membersOf(context, taken);
  Members members;
  for (auto& member : owned) {
    members.push_back(&member);
    if (member.claim == Claim::Revoked && !member.status().reservationRemoved)
      member.edit().reservationRemoved = true;
  }
  const auto pools = poolsOf(context, members);
  const auto refusal = whyRefused(context, members, pools);
  const auto suspect = findSuspectTest(context, members);
  const bool paused =
      ((context.spec.suspend || suspect) && !context.pastDeadline()) || context.observed.leaving;
  const bool stopping = paused || campaign.meta.deleted;

  followOutages(context, members);
  followRuns(context, members, stopping || context.pastDeadline(), actions);
  for (auto* member : members) recogniseDevices(context, *member);
  if (campaign.spec) judge(context, members, pools, refusal.has_value());
  for (auto* member : members) {
    takeLogs(context, *member);
    concludeIfOver(context, *member, refusal);
    demandReplacement(context, *member);
    // Time spent suspended is not time spent waiting.
    if (stopping) member->stopWaiting();
  }
  guardTaints(context, members, suspect, budget);
  const Room room{context, taken};
  if (!stopping && !refusal) schedule(context, members, pools, room);
  writeResults(context, members, actions);
  writeNodes(context, members, room, budget, taken, actions);

  const bool settled = std::ranges::none_of(members, [&](const Member* member) {
    return member->claimed() || member->edited() ||
           waitsForRecord(context.observed, campaign, *member->result) ||
           (member->status().withheld == Withheld::SuspectTest && isQuarantinedFor(*member));
  });
  return {.selected = true,
          .quiet = settled && !context.index.campaignsWithWorkloads.contains(campaign.meta.uid),
          .paused = paused,
          .refusal = refusal,
          .suspectTest = suspect ? std::optional{suspect->cause()} : std::nullopt,
          .ledgerRefusal = findByName(context.observed.refusals, kLedgerTarget)};
}

void abandon(const Context& context, Actions& actions) {
  for (const auto* result : context.index.resultsByCampaign[context.campaign.meta.uid]) {
    const auto* node = findByName(context.observed.nodes, result->spec.node);
    if (result->status.current) {
      auto status = result->status;
      status.current.reset();
      actions.push_back({UpdateResults{{{result->meta, std::move(status)}}}});
    } else if (node != nullptr && claimantOf(*node) == context.campaign.meta.uid) {
      actions.push_back(unreserve(*node));
    }
  }
}

/// A result that somebody has edited must not stop other campaigns, nor keep its own from being deleted.
Progress testNodesContained(const Context& context, TakenNodes& taken, Budget& budget, Actions& actions) {
  const auto before = std::ssize(actions);
  try {
    return testNodes(context, taken, budget, actions);
  } catch (const std::exception& error) {
    actions.erase(actions.begin() + before, actions.end());
    if (context.campaign.meta.deleted || context.observed.leaving) abandon(context, actions);
    return {.selected = true, .fault = error.what()};
  }
}

/// Results come first, and then the taints that hold nodes until they pass.
bool selectNodes(const Context& context, Actions& actions) {
  const auto missing = missingResults(context, kBulkPerDecision);
  for (const auto& spec : missing) actions.push_back({CreateResult{spec}});
  if (!missing.empty() || !context.spec.nodes.holdUntilPassed) return missing.empty();
  bool allHeld = true;
  for (const auto& member : membersOf(context, {})) {
    auto action = member.node != nullptr ? holdBack(*member.node, context.campaign.meta.name) : std::nullopt;
    if (!action) continue;
    // A node that refuses our taints gets its verdict for that.
    allHeld = allHeld && context.observed.refusals.contains(nodeTarget(member.name()));
    actions.push_back(std::move(*action));
  }
  return allHeld;
}

/// A retest that ended while its request was still on the node would be started again.
bool isUnanswered(const Context& context) {
  const auto& retest = context.spec.retest;
  const auto* node = retest ? findByName(context.observed.nodes, retest->node) : nullptr;
  return node != nullptr && node->note(names::kRetestAnnotation);
}

}  // namespace

void advance(const Context& context, TakenNodes& taken, Budget& budget, Actions& actions) {
  const auto& campaign = context.campaign;
  Progress progress;
  if (campaign.status.started) {
    progress = testNodesContained(context, taken, budget, actions);
  } else if (context.spec.suspend || campaign.meta.deleted || context.observed.leaving) {
    progress = {.quiet = true, .paused = true};
  } else if (!isUnanswered(context)) {
    progress.selected = selectNodes(context, actions);
  }
  if (campaign.meta.deleted) return;
  const auto& results = context.index.resultsByCampaign[campaign.meta.uid];
  if (auto action = updateStatus(campaign, results, progress, context.now)) {
    // Progress stays visible while thousands of other writes queue.
    action->urgent = true;
    actions.push_back(std::move(*action));
  }
}

void advanceTaints(const Context& context, Budget& budget, Actions& actions) {
  auto owned = membersOf(context, {});
  Members members;
  for (auto& member : owned) members.push_back(&member);
  guardTaints(context, members, findSuspectTest(context, members), budget);
  for (const auto* member : members) {
    if (isReadyForTaint(context, *member, budget)) actions.push_back(quarantine(context, *member));
  }
}

}  // namespace burnin
