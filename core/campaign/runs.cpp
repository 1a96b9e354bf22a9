#include "core/campaign/runs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/api/digest.hpp"
#include "core/api/text.hpp"
#include "core/campaign/assessment.hpp"
#include "core/campaign/obstacles.hpp"
#include "core/campaign/verdicts.hpp"

namespace burnin {
namespace {

constexpr size_t kWaitMessageBytes = 500;

WorkloadKind workloadKindFor(const Context& context, int groupSize) {
  if (context.spec.launcher == LauncherChoice::MPIJob) return WorkloadKind::MPIJob;
  if (groupSize == 1) return WorkloadKind::Pod;
  const bool useMpiJob = context.spec.launcher == LauncherChoice::Auto && context.observed.mpiJobsServed;
  return useMpiJob ? WorkloadKind::MPIJob : WorkloadKind::Job;
}

/// A DNS-1035 label that leaves room for an MPIJob's "-worker-NNNN".
std::string runName(const Context& context, const Members& group, int step) {
  auto identity = context.campaign.meta.uid;
  for (const auto* member : group) {
    identity += fmt::format("/{}#{}", member->name(), member->status().runsStarted);
  }
  return fmt::format("burnin-{}-{}", context.step(step).test->name.substr(0, 30), shortDigest(identity));
}

void giveUp(const Members& group) {
  for (auto* member : group) {
    member->edit().current.reset();
    member->stopWaiting();
  }
}

CreateWorkload workloadFor(const Context& context, const Members& group, std::vector<std::string> nodes) {
  const auto& first = *group.front();
  const auto& run = *first.status().current;
  const auto& campaign = context.campaign;
  return {.campaign = campaign.meta,
          .spec = campaign.spec,
          .run = run,
          .nodes = std::move(nodes),
          .inputs = inputsOf(context, first, run.step)};
}

bool canGoOn(const Context& context, const Members& group, const RunEvidence& evidence) {
  const bool exists = evidence.job != nullptr || !evidence.pods.empty();
  // Either we were stopped while writing the group, or a member has left it.
  if (std::ssize(group) < evidence.groupSize && !exists) return false;
  const bool launched = evidence.run.started || std::ranges::any_of(evidence.pods, &Pod::started);
  return std::ranges::all_of(group, [&](const Member* member) {
    if (whyWithdrawn(context, *member) || !member->held() || member->status().verdict == Verdict::Failed) {
      return false;
    }
    // A lost GPU looks like a pod that cannot be scheduled, so the node is asked first.
    return launched || !(obstacleOf(context, *member) || whyOffLimits(context.spec.nodes, *member->node));
  });
}

bool hasOutlasted(const Members& group, const Ending& ending, Time now) {
  const Cause cause{ending.meanwhile.reason, head(ending.meanwhile.message, kWaitMessageBytes)};
  Duration waited{};
  for (auto* member : group) waited = std::max(waited, member->waitFor(cause, now));
  return waited >= ending.patience;
}

/// Includes those whose part in the run is already recorded.
std::vector<std::string> nodesOf(const RunEvidence& evidence) {
  std::set<std::string> nodes(evidence.nodes.begin(), evidence.nodes.end());
  for (const auto* pod : evidence.pods) {
    if (std::ssize(nodes) < evidence.groupSize && !pod->node.empty()) nodes.insert(pod->node);
  }
  return {nodes.begin(), nodes.end()};
}

/// The pod whose report a member goes without: the leader, or else its own.
std::optional<Witness> silentPod(const Member& member, const RunEvidence& evidence) {
  std::optional<Witness> silent;
  for (const auto* pod : evidence.pods) {
    if (pod->finished) continue;
    if (pod->leads) return {{Witness::Kind::Pod, pod->meta}};
    if (pod->node == member.name()) silent = {Witness::Kind::Pod, pod->meta};
  }
  return silent;
}

void endRun(const Context& context, const Members& group, const RunEvidence& evidence,
            const ResultDocument& outcome) {
  const auto nodes = nodesOf(evidence);
  for (auto* member : group) {
    const auto own = outcomeOn(member->name(), evidence, outcome);
    if (own.verdict != Verdict::Failed) member->witness = silentPod(*member, evidence);
    recordRun(context, *member, evidence.run.step, own, nodes);
  }
}

/// A node's own failure waits for nobody, as its pod could be deleted meanwhile. Returns the others.
Members endForFailed(const Context& context, const Members& group, const RunEvidence& evidence,
                     const ResultDocument& outcome) {
  if (outcome.verdict == Verdict::Passed) return group;
  Members failed;
  Members others;
  for (auto* member : group) {
    const bool fails = outcomeOn(member->name(), evidence, outcome).verdict == Verdict::Failed;
    (fails ? failed : others).push_back(member);
  }
  endRun(context, failed, evidence, outcome);
  return others;
}

void followRun(const Context& context, Members group, bool stopping, Actions& actions) {
  const auto& run = *group.front()->result->status.current;
  if (run.step >= context.stepCount()) return giveUp(group);
  std::vector<std::string> nodes;
  for (const auto* member : group) nodes.push_back(member->name());
  const auto& observed = context.observed;
  const RunEvidence evidence{
      .run = run,
      .nodes = nodes,
      .groupSize = context.step(run.step).groupSize,
      .timeout = context.step(run.step).test->timeout,
      .pods = context.index.podsByRun[run.name],
      .job = findByName(run.kind == WorkloadKind::MPIJob ? observed.mpiJobs : observed.jobs, run.name),
      .refusal = findByName(observed.refusals, runTarget(run.name))};

  // What a run has found is kept even when it is being stopped.
  const auto ending = assess(evidence, context.patience, context.now);
  if (ending) group = endForFailed(context, group, evidence, ending->outcome);
  if (group.empty()) return;
  const bool isFinal = ending && ending->patience == Duration{};
  const bool mustStop = stopping || !canGoOn(context, group, evidence);
  if (mustStop && !isFinal && !(ending && ending->keptIfStopped)) return giveUp(group);
  if (ending && (isFinal || mustStop || hasOutlasted(group, *ending, context.now))) {
    return endRun(context, group, evidence, ending->outcome);
  }

  for (auto* member : group) {
    if (!ending) member->stopWaiting();
    if (!member->status().current->started && allContainersStarted(evidence)) {
      member->edit().current->started = context.now;
    }
  }
  if (evidence.job == nullptr && evidence.pods.empty()) {
    actions.push_back({workloadFor(context, group, nodes)});
  }
}

}  // namespace

RunInputs inputsOf(const Context& context, const Member& member, int step) {
  return {.devices =
              member.node != nullptr ? devicesToTest(context, member) : member.result->spec.expectedDevices,
          .seed = digest(fmt::format("{}/{}", context.campaign.meta.uid, step)),
          .fault = drilledFault(context, member, step)};
}

void beginRun(const Context& context, const Members& group, int step) {
  const CurrentRun run{.name = runName(context, group, step),
                       .step = step,
                       .test = context.step(step).test->name,
                       .kind = workloadKindFor(context, context.step(step).groupSize),
                       .created = context.now};
  for (auto* member : group) {
    auto& status = member->edit();
    status.current = run;
    ++status.runsStarted;
  }
}

void followRuns(const Context& context, const Members& members, bool stopping, Actions& actions) {
  std::map<std::string_view, Members> groups;
  for (auto* member : members) {
    if (const auto& run = member->result->status.current) groups[run->name].push_back(member);
  }
  for (auto& [name, group] : groups) followRun(context, std::move(group), stopping, actions);
}

}  // namespace burnin
