#include "core/campaign/apply/sweep.hpp"

#include "core/campaign/apply/marks.hpp"
#include "core/campaign/model/bulk.hpp"
#include "core/campaign/model/node_state.hpp"

namespace burnin {
namespace {

// A kubelet that is gone never confirms a deletion.
constexpr Duration kKubeletTimeout = std::chrono::seconds{20};

struct Accounted {
  std::unordered_set<std::string_view> runs;
  std::unordered_set<std::string_view> reservedNodes;
};

Accounted accountedFor(const Observed& observed, const Index& index) {
  Accounted accounted;
  for (const auto& [name, campaign] : observed.campaigns) {
    if (campaign.status.completed) continue;
    for (const auto* result : index.resultsByCampaign[campaign.meta.uid]) {
      if (result->status.current) accounted.runs.insert(result->status.current->name);
      for (const auto& run : result->status.runs) {
        if (!run.pendingLog.empty()) accounted.runs.insert(run.pendingLog);
      }
      const auto* node = findByName(observed.nodes, result->spec.node);
      if (node != nullptr && node->meta.uid == result->spec.nodeUid &&
          claimantOf(*node) == campaign.meta.uid) {
        accounted.reservedNodes.insert(node->meta.name);
      }
    }
  }
  return accounted;
}

void sweepJobs(const ByName<Job>& jobs, WorkloadKind kind, const Accounted& accounted, Actions& actions) {
  for (const auto& [name, job] : jobs) {
    if (!accounted.runs.contains(name) && !job.meta.deleted)
      actions.push_back({DeleteWorkload{kind, job.meta}});
  }
}

/// Also those of a workload that was never made, or that somebody else has deleted.
void sweepCompanions(const ByName<Job>& companions, DeleteCompanion::Kind kind, const Accounted& accounted,
                     Actions& actions) {
  for (const auto& [name, companion] : companions) {
    if (!accounted.runs.contains(name) && !companion.meta.deleted)
      actions.push_back({DeleteCompanion{kind, companion.meta}});
  }
}

void sweepPods(const Observed& observed, const Accounted& accounted, Time now, Actions& actions) {
  Allowance allowance;
  for (const auto& [key, pod] : observed.pods) {
    if (pod.run.empty() || accounted.runs.contains(pod.run)) continue;
    // Its job would only make it again.
    if (observed.jobs.contains(pod.run) || observed.mpiJobs.contains(pod.run)) continue;
    const bool overdue = pod.meta.deleted && now > *pod.meta.deleted + kKubeletTimeout;
    if ((!pod.meta.deleted || overdue) && allowance.take())
      actions.push_back({DeleteWorkload{WorkloadKind::Pod, pod.meta, overdue}});
  }
}

}  // namespace

void sweep(const Observed& observed, const Index& index, Time now, Actions& actions) {
  const auto accounted = accountedFor(observed, index);
  sweepJobs(observed.jobs, WorkloadKind::Job, accounted, actions);
  sweepJobs(observed.mpiJobs, WorkloadKind::MPIJob, accounted, actions);
  sweepCompanions(observed.services, DeleteCompanion::Kind::Service, accounted, actions);
  sweepCompanions(observed.computeDomains, DeleteCompanion::Kind::ComputeDomain, accounted, actions);
  sweepPods(observed, accounted, now, actions);
  for (const auto& [name, node] : observed.nodes) {
    const bool isStray = !claimantOf(node).empty() && !accounted.reservedNodes.contains(name) &&
                         !index.nodesWithOurLivePods.contains(name);
    // Only a failed node's marks go out of date by themselves, when a person releases it.
    if (isStray || isLabelled(node, Verdict::Failed))
      add(actions, markNode(node, {isStray ? Grounds::Reservation::End : Grounds::Reservation::Keep}, now));
  }
}

}  // namespace burnin
