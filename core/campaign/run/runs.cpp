#include "core/campaign/run/runs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/digest.hpp"
#include "core/api/reasons.hpp"
#include "core/api/text.hpp"
#include "core/campaign/judge/limits.hpp"
#include "core/campaign/judge/outages.hpp"
#include "core/campaign/model/bulk.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/fabric.hpp"
#include "core/campaign/model/hiding.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/model/run_inputs.hpp"
#include "core/campaign/run/assessment.hpp"
#include "core/campaign/run/queues.hpp"
#include "core/campaign/run/quota.hpp"
#include "core/campaign/run/recording.hpp"
#include "core/campaign/run/yielding.hpp"
#include "core/campaign/verdict/transitions.hpp"

namespace burnin {
namespace {

constexpr size_t kWaitMessageBytes = 500;
constexpr size_t kMaxPartners = 8;

WorkloadKind workloadKindFor(const Context& context, int groupSize) {
  if (context.spec.launcher == LauncherChoice::MPIJob) return WorkloadKind::MPIJob;
  if (groupSize == 1) return WorkloadKind::Pod;
  const bool useMpiJob = context.spec.launcher == LauncherChoice::Auto && context.observed.mpiJobsServed;
  return useMpiJob ? WorkloadKind::MPIJob : WorkloadKind::Job;
}

/// A DNS-1035 label that leaves room for an MPIJob's "-worker-NNNN".
std::string runName(const Context& context, const Party& party, int step) {
  auto identity = context.campaign.meta.uid;
  for (const auto& part : party) {
    identity += fmt::format("/{}#{}", part.member->name(), part.member->status().runsStarted);
  }
  return fmt::format("burnin-{}-{}", context.step(step).test->name.substr(0, 30), shortDigest(identity));
}

void giveUp(const CampaignNodes& group) {
  for (auto* member : group) {
    member->edit().current.reset();
    member->stopWaiting();
  }
}

void giveWay(const CampaignNodes& group) {
  giveUp(group);
  for (auto* member : group) {
    // One that only stood in for others keeps its verdict.
    if (!member->status().verdict)
      concludePreempted(*member, {reasons::kPreempted, "its pod had to make way for other work"});
  }
}

CreateWorkload workloadFor(const Context& context, const CampaignNodes& group,
                           std::vector<std::string> nodes) {
  const auto& first = *group.front();
  const auto& run = *first.status().current;
  const auto& campaign = context.campaign;
  auto inputs = inputsOf(context, first, run.step);
  if (run.purpose == Purpose::Inspection)
    inputs.devices = first.node->count(context.spec.nodes.resource).allocatable;
  for (const auto* member : group) {
    auto fault = drilledFault(context, *member, run.step);
    if (fault.empty() || run.groupSize == 1) continue;
    inputs.fault = std::move(fault);
    inputs.faultNode = member->name();
  }
  return {.campaign = campaign.meta,
          .spec = campaign.spec,
          .run = run,
          .nodes = std::move(nodes),
          .inputs = std::move(inputs),
          .judged = namesOf(limitsFor(context, first, run.step, run.groupSize)),
          .attachments = attachmentsOf(context, context.test(run.step), group)};
}

bool canGoOn(const Context& context, const CampaignNodes& group, const RunEvidence& evidence) {
  const bool exists = evidence.job != nullptr || !evidence.pods.empty();
  // Either we were stopped while writing the group, or a member has left it.
  if (std::ssize(group) < evidence.groupSize && !exists) return false;
  const bool launched = evidence.run.started || std::ranges::any_of(evidence.pods, &Pod::started);
  return std::ranges::all_of(group, [&](const CampaignNode* member) {
    if (whyWithdrawn(context, *member) || whyYields(context, *member) || !member->held() ||
        staysDown(*member) || member->status().verdict == Verdict::Failed) {
      return false;
    }
    // A lost GPU looks like a pod that cannot be scheduled, so the node is asked first.
    if (launched) return true;
    const auto obstacle = obstacleOf(context, *member);
    return !whyOffLimits(context.spec.nodes, *member->node) &&
           (evidence.run.purpose == Purpose::Inspection ? lacksDevices(obstacle) : !obstacle);
  });
}

bool hasOutlasted(const Context& context, const CampaignNodes& group, const Ending& ending) {
  const auto& [reason, message] = ending.meanwhile;
  const Cause cause{reason, head(withoutSecrets(context.spec, message), kWaitMessageBytes)};
  Duration waited{};
  for (auto* member : group) waited = std::max(waited, member->waitFor(cause, context.now));
  return waited >= ending.timeout;
}

/// The pod whose report a member goes without: the leader, or else its own.
std::optional<Precondition> silentPod(const CampaignNode& member, const RunEvidence& evidence) {
  std::optional<Precondition> silent;
  for (const auto* pod : evidence.pods) {
    if (pod->finished) continue;
    if (pod->leads) return {{Precondition::Kind::Pod, pod->meta}};
    if (pod->node == member.name()) silent = {Precondition::Kind::Pod, pod->meta};
  }
  return silent;
}

void endRun(const Context& context, const CampaignNodes& group, const RunEvidence& evidence,
            const Ending& ending) {
  for (auto* member : group) {
    auto own = outcomeOn(member->name(), evidence, ending);
    if (own.report.verdict != Verdict::Failed) member->precondition = silentPod(*member, evidence);
    recordRun(context, *member, std::move(own));
  }
}

/// A node's own failure waits for nobody, as its pod could be deleted meanwhile. Returns the others.
CampaignNodes endForFailed(const Context& context, const CampaignNodes& group, const RunEvidence& evidence,
                           const Ending& ending) {
  if (ending.outcome.verdict == Verdict::Passed) return group;
  CampaignNodes failed;
  CampaignNodes others;
  for (auto* member : group) {
    const bool fails = outcomeOn(member->name(), evidence, ending).report.verdict == Verdict::Failed;
    (fails ? failed : others).push_back(member);
  }
  endRun(context, failed, evidence, ending);
  return others;
}

/// A node that went down answers for that, and not for the run that it cut short.
void excuseOutage(const CampaignNodes& group, Ending& ending) {
  const auto down =
      std::ranges::find_if(group, [](const CampaignNode* member) { return wentDownInRun(*member); });
  auto& outcome = ending.outcome;
  if (down == group.end() || !(reasons::isUnfinished(outcome.reason) || reasons::isTransient(outcome.reason)))
    return;
  outcome.reason = reasons::kNodeWentDown;
  outcome.message = (*down)->name() + " went down during the run";
}

void noteProgress(const Context& context, const CampaignNodes& group, const RunEvidence& evidence,
                  bool isHeldUp) {
  for (auto* member : group) {
    if (!isHeldUp) member->stopWaiting();
    if (!member->status().current->started && allContainersStarted(evidence))
      member->edit().current->started = context.now;
  }
}

void waitInQueue(const Context& context, const CampaignNodes& group, const std::vector<std::string>& nodes,
                 QuotaQueue::Place place, Actions& actions) {
  if (place == QuotaQueue::Place::Out) return giveUp(group);
  for (auto* member : group) member->waitFor(reasons::causeOf(reasons::kAwaitingQuota), context.now);
  if (place == QuotaQueue::Place::Front) actions.push_back({workloadFor(context, group, nodes)});
}

void giveUpQueueing(const CampaignNodes& group, const Cause& cause) {
  giveUp(group);
  for (auto* member : group) {
    if (!member->status().verdict)
      concludeEarly(*member, {cause.reason, cause.message + " for longer than spec.nodes.waitTimeout"});
  }
}

/// Whether the run is a queue's for now.
bool followQueue(const Context& context, const CampaignNodes& group, const RunEvidence& evidence,
                 bool mustStop, bool isAnyRunning, QuotaQueue& queue, Actions& actions) {
  if (const auto cause = whyQueued(context, evidence)) {
    // One that had begun has been put back by its queue, and begins anew.
    if (mustStop || evidence.run.started) {
      giveUp(group);
    } else if (hasQueuedTooLong(context, group, *cause, isAnyRunning)) {
      giveUpQueueing(group, *cause);
    }
    return true;
  }
  if (leaveQueue(context, group)) return true;
  const auto place = queue.placeOf(evidence, group.front()->result->status);
  if (place == QuotaQueue::Place::None) return false;
  mustStop ? giveUp(group)
           : waitInQueue(context, group, {evidence.nodes.begin(), evidence.nodes.end()}, place, actions);
  return true;
}

void followRun(const Context& context, CampaignNodes group, bool stopping, bool isAnyRunning,
               QuotaQueue& queue, Actions& actions) {
  const auto& run = *group.front()->result->status.current;
  if (!context.campaign.spec || (run.step >= context.stepCount() && run.purpose != Purpose::Inspection))
    return giveUp(group);
  std::vector<std::string> nodes;
  for (const auto* member : group) nodes.push_back(member->name());
  const auto& observed = context.observed;
  const RunEvidence evidence{
      .run = run,
      .nodes = nodes,
      .groupSize = run.groupSize,
      .timeout = context.test(run.step).timeoutFor(run.groupSize),
      .pods = context.index.podsByRun[run.name],
      .job = findByName(run.kind == WorkloadKind::MPIJob ? observed.mpiJobs : observed.jobs, run.name),
      .refusal = findByName(observed.refusals, runTarget(run.name))};

  // What a run has found is kept even when it is being stopped.
  auto ending = assess(evidence, context.timeouts, context.now);
  if (ending) excuseOutage(group, *ending);
  if (ending) group = endForFailed(context, group, evidence, *ending);
  if (group.empty()) return;
  if (!stopping && wasPreempted(context, evidence, ending) &&
      std::ranges::none_of(group, [](const CampaignNode* member) { return wentDownInRun(*member); })) {
    return giveWay(group);
  }
  const bool isFinal = ending && ending->timeout == Duration{};
  const bool mustStop = stopping || !canGoOn(context, group, evidence);
  if (followQueue(context, group, evidence, mustStop, isAnyRunning, queue, actions)) return;
  if (mustStop && !isFinal && !(ending && ending->keptIfStopped)) return giveUp(group);
  if (ending && (isFinal || mustStop || hasOutlasted(context, group, *ending))) {
    return endRun(context, group, evidence, *ending);
  }

  noteProgress(context, group, evidence, ending.has_value());
  if ((evidence.job == nullptr && evidence.pods.empty()) || queue.shouldProbe(evidence)) {
    actions.push_back({workloadFor(context, group, nodes)});
  }
}

}  // namespace

void beginRun(const Context& context, Party party, int step) {
  std::ranges::sort(party, {}, [](const Part& part) { return part.member->seat; });
  const auto size = static_cast<int>(party.size());
  CurrentRun run{.name = runName(context, party, step),
                 .step = step,
                 .test = context.test(step).name,
                 .kind = workloadKindFor(context, size),
                 .created = context.now,
                 .groupSize = size};
  for (const auto& key : context.failureDomains()) {
    const auto differs = [&](const Part& part) {
      return part.member->domain(key) != party.front().member->domain(key);
    };
    if (std::ranges::any_of(party, differs)) run.spans.push_back(key);
  }
  for (const auto& [member, purpose, partnerProven] : party) {
    auto& status = member->edit();
    const auto* repeated = purpose == Purpose::Repeat ? tallyOf(member->status(), run.test, 1) : nullptr;
    run.lap = repeated != nullptr ? repeated->lap : status.lap;
    run.purpose = purpose;
    run.partners.clear();
    for (const auto& other : party) {
      if (run.partners.size() == kMaxPartners) break;
      if (other.member != member) run.partners.push_back(other.member->name());
    }
    run.partnerProven = partnerProven;
    status.current = run;
    status.waiting.reset();
    ++status.runsStarted;
    ++run.seat;
    status.lastStart = context.now;
    // Before a retry, a new one may be the reason for it.
    if (status.retries == 0 || status.bootId.empty()) status.bootId = member->node->bootId;
  }
}

void followRuns(const Context& context, const CampaignNodes& members, bool stopping, Actions& actions) {
  std::map<std::string_view, CampaignNodes> groups;
  bool isAnyRunning = false;
  for (auto* member : members) {
    const auto& run = member->result->status.current;
    if (run) groups[run->name].push_back(member);
    isAnyRunning = isAnyRunning || (run && run->started);
  }
  // To a run that is left out, it is as if our watch were behind.
  const auto hasFailed = [](const Pod* pod) { return pod->exit && pod->exit->code != 0; };
  size_t changed = 0;
  QuotaQueue queue{context};
  for (const auto& [name, group] : groups) {
    if (changed >= kBulkPerDecision && std::ranges::none_of(context.index.podsByRun[name], hasFailed))
      continue;
    const auto before = actions.size();
    followRun(context, group, stopping, isAnyRunning, queue, actions);
    if (actions.size() > before || group.front()->edited()) ++changed;
  }
}

}  // namespace burnin
