#include "core/campaign/advance.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/names.hpp"
#include "core/api/reasons.hpp"
#include "core/campaign/apply/campaign_status.hpp"
#include "core/campaign/apply/guard.hpp"
#include "core/campaign/apply/limit_changes.hpp"
#include "core/campaign/apply/marks.hpp"
#include "core/campaign/apply/writes.hpp"
#include "core/campaign/isolate/inquiry.hpp"
#include "core/campaign/judge/agreement.hpp"
#include "core/campaign/judge/crashes.hpp"
#include "core/campaign/judge/domains.hpp"
#include "core/campaign/judge/doubts.hpp"
#include "core/campaign/judge/group_review.hpp"
#include "core/campaign/judge/inventories.hpp"
#include "core/campaign/judge/kernel_proofs.hpp"
#include "core/campaign/judge/known_devices.hpp"
#include "core/campaign/judge/mending.hpp"
#include "core/campaign/judge/outages.hpp"
#include "core/campaign/judge/review.hpp"
#include "core/campaign/model/bulk.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/node_history.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/model/vendors.hpp"
#include "core/campaign/run/logs.hpp"
#include "core/campaign/run/runs.hpp"
#include "core/campaign/run/yielding.hpp"
#include "core/campaign/schedule/admission.hpp"
#include "core/campaign/schedule/next_task.hpp"
#include "core/campaign/schedule/pool.hpp"
#include "core/campaign/schedule/refusal.hpp"
#include "core/campaign/schedule/scheduling.hpp"
#include "core/campaign/schedule/selection.hpp"
#include "core/campaign/verdict/transitions.hpp"

namespace burnin {
namespace {

std::vector<CampaignNode> membersOf(const Context& context, const TakenNodes& taken) {
  std::vector<CampaignNode> members;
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
void concludeIfOver(const Context& context, CampaignNode& member, const std::optional<Cause>& refusal) {
  const auto& status = member.status();
  if (status.verdict || status.current) return;
  if (!context.campaign.spec) return concludeEarly(member, *refusal);
  if (awaitsDomain(status) || awaitsRetraction(context, member)) return;
  const auto withdrawal = whyWithdrawn(context, member);
  if (member.next.kind == NextTask::Kind::Verdict && member.claimed()) {
    // A node that lost a GPU or went down during the last test must not be passed.
    const auto obstacle = obstacleOf(context, member);
    if (!obstacle || obstacle->kind == Obstacle::Kind::Busy) return concludeFromRuns(member);
  }
  if (withdrawal) return concludeEarly(member, *withdrawal);
  const bool hasRunsLeft =
      !isThrough(context, status) || status.inquiry || member.next.kind == NextTask::Kind::Alone;
  if (!hasRunsLeft && member.next.kind == NextTask::Kind::None) return;
  if (const auto cause = hasRunsLeft ? whyYields(context, member) : std::nullopt)
    return concludePreempted(member, *cause);
  if (const auto cause = whyOffLimits(context.spec.nodes, *member.node)) return concludeEarly(member, *cause);
  if (refusal) return concludeEarly(member, *refusal);
  if (hasRunsLeft && context.pastDeadline()) {
    if (context.spec.stop) return concludeEarly(member, reasons::causeOf(reasons::kStopped));
    concludeEarly(member, {reasons::kDeadlineExceeded, fmt::format("the campaign's deadline of {} passed",
                                                                   formatDuration(*context.spec.deadline))});
  }
}

/// Everything that follows from the reports so far, each part resting on those before it.
void judge(const Context& context, const CampaignNodes& members, const std::vector<CampaignNodes>& pools,
           bool refused) {
  const auto awaitingInventories = compareInventories(context, members);
  compareNodes(context, members);
  reviewSingleNodes(context, members);
  reviewGroups(context, members);
  weighCrashes(context, members);
  settleDomains(context, members);
  advanceInquiries(context, members);
  for (const auto& pool : pools) {
    if (!refused) skipSteps(context, pool);
    for (auto* member : pool) {
      if (!member->status().inquiry && !awaitsRetraction(context, *member))
        member->next = nextTaskOf(context, *member);
    }
  }
  for (auto* member : awaitingInventories) {
    if (member->next.kind == NextTask::Kind::Verdict) member->next = {};
  }
  applyKernelProofs(context, members);
}

/// The same for a finished campaign whose limits have changed.
void judgeWithoutRuns(const Context& context, const CampaignNodes& members) {
  reviewSingleNodes(context, members);
  settleDomains(context, members);
  for (auto* member : members) {
    concludeWithoutRuns(context, *member);
    weighDoubt(context, members, *member);
    forwardRevision(context, *member);
  }
}

void noteRevocation(CampaignNode& member) {
  if (member.claim == Claim::Revoked && !member.status().reservationRemoved)
    member.edit().reservationRemoved = true;
}

CampaignState testNodes(const Context& context, TakenNodes& taken, Budget& budget, Actions& actions) {
  const auto& campaign = context.campaign;
  auto owned = membersOf(context, taken);
  CampaignNodes members;
  for (auto& member : owned) {
    members.push_back(&member);
    noteRevocation(member);
  }
  const auto pools = poolsOf(context, members);
  const auto refusal =
      context.mayRun() || !campaign.spec ? whyRefused(context, members, pools) : std::nullopt;
  const auto suspects = findSuspectTests(context);
  const bool paused =
      ((context.spec.suspend || !suspects.empty()) && !context.pastDeadline()) || context.observed.leaving;
  const bool stopping = paused || campaign.meta.deleted;

  followOutages(context, members);
  followRuns(context, members, stopping || context.pastDeadline(), actions);
  for (auto* member : members) {
    takeLogs(context, *member);
    recogniseDevices(context, *member);
  }
  const bool isMending =
      campaign.spec && hasPendingLimits(campaign.status) && undoOldLimits(context, members);
  if (campaign.spec)
    context.mayRun() ? judge(context, members, pools, refusal.has_value())
                     : judgeWithoutRuns(context, members);
  for (auto* member : members) {
    concludeIfOver(context, *member, refusal);
    weighDoubt(context, members, *member);
    demandReplacement(context, *member);
    // Time spent suspended is not time spent waiting.
    if (stopping) member->stopWaiting();
  }
  guardTaints(context, members, suspects, budget);
  const Capacity capacity{context, taken};
  if (!stopping && !refusal && context.mayRun()) {
    if (auto trial = admissionToTry(context, members, pools)) {
      actions.push_back({std::move(*trial)});
    } else {
      schedule(context, members, pools, capacity);
    }
  }
  writeResults(context, members, actions);
  writeNodes(context, members, capacity, budget, taken, actions);
  std::ranges::move(retractEarlierBatches(context, suspects), std::back_inserter(actions));

  const bool settled = (suspects.empty() || !hasMarksToRetract(context)) &&
                       std::ranges::none_of(members, [&](const CampaignNode* member) {
                         return member->claimed() || member->edited() || awaitsRetraction(context, *member) ||
                                waitsForRecord(context.observed, campaign, *member->result);
                       });
  return {.selected = true,
          .quiet = settled && !context.index.campaignsWithWorkloads.contains(campaign.meta.uid),
          .paused = paused,
          .isMending = isMending,
          .refusal = refusal,
          .suspectTest = suspects.empty() ? std::nullopt : std::optional{suspects.front().cause()},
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
      add(actions, markNode(*node, {Grounds::Reservation::End}, context.now));
    }
  }
}

/// A result that somebody has edited must not stop other campaigns, nor keep its own from being deleted.
CampaignState testNodesContained(const Context& context, TakenNodes& taken, Budget& budget,
                                 Actions& actions) {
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
    if (member.node == nullptr || member.node->taint(names::kPendingTaint) != nullptr) continue;
    // A node that refuses our taints gets its verdict for that.
    allHeld = allHeld && context.observed.refusals.contains(nodeTarget(member.name()));
    add(actions, markNode(*member.node, {.campaign = &context.campaign, .holds = true}, context.now));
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
  CampaignState state;
  if (campaign.status.started) {
    state = testNodesContained(context, taken, budget, actions);
  } else if (context.spec.suspend || campaign.meta.deleted || context.observed.leaving) {
    state = {.quiet = true, .paused = true};
  } else if (!isUnanswered(context)) {
    state.selected = selectNodes(context, actions);
    if (state.selected) state.leftOut = nodesLeftOut(context);
    if (state.selected && context.spec.failureDomains.empty())
      state.failureDomains = topologyLabelsAmong(context.observed.nodes);
  }
  if (campaign.meta.deleted) return;
  const auto& results = context.index.resultsByCampaign[campaign.meta.uid];
  if (auto action = updateStatus(campaign, results, state, context.now)) {
    // Progress stays visible while thousands of other writes queue.
    action->urgent = true;
    actions.push_back(std::move(*action));
  }
}

ByName<ResultStatus> judgedWithoutRuns(const Context& context) {
  auto owned = membersOf(context, {});
  CampaignNodes members;
  for (auto& member : owned) members.push_back(&member);
  poolsOf(context, members);
  undoOldLimits(context, members);
  judgeWithoutRuns(context, members);
  ByName<ResultStatus> statuses;
  for (const auto* member : members) statuses[member->name()] = member->status();
  return statuses;
}

void advanceLogs(const Context& context, Actions& actions) {
  for (const auto* result : context.index.resultsByCampaign[context.campaign.meta.uid]) {
    CampaignNode member{*result, nullptr, Claim::Free};
    takeLogs(context, member);
    if (member.edited()) actions.push_back({UpdateResults{{{result->meta, member.status()}}}});
  }
}

void advanceTaints(const Context& context, Budget& budget, Actions& actions) {
  auto owned = membersOf(context, {});
  CampaignNodes members;
  for (auto& member : owned) {
    if (member.status().verdict == Verdict::Failed) members.push_back(&member);
  }
  guardTaints(context, members, findSuspectTests(context), budget);
  for (const auto* member : members) {
    if (isReadyForTaint(context, *member, budget)) add(actions, handBack(context, *member));
  }
}

}  // namespace burnin
