#include "core/campaign/model/index.hpp"

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/api/result_document.hpp"
#include "core/campaign/model/vendors.hpp"

namespace burnin {
namespace {

bool claimsGpus(const Observed& observed, const Pod& pod) {
  constexpr std::string_view kPrefix = kDeviceClaim;
  return std::ranges::any_of(pod.devices, [&](std::string_view device) {
    if (!device.starts_with(kPrefix)) return false;
    const auto* claim = findByName(observed.claims, device.substr(kPrefix.size()));
    return claim == nullptr || claim->usesGpus;
  });
}

}  // namespace

void countSlices(ByName<Node>& nodes, const ByName<GpuSlice>& slices) {
  ListsByKey<GpuSlice> byNode;
  for (const auto& [name, slice] : slices) byNode.add(slice.node, &slice);
  for (auto& [name, node] : nodes) countSlices(node, byNode[name]);
}

namespace {

bool awaitsItsNode(const ResultStatus& status) {
  return !status.verdict && status.waiting && status.waiting->cause.reason == reasons::kNodeReserved;
}

void addCampaignsWithJobs(const Observed& observed, std::unordered_set<std::string_view>& campaigns) {
  for (const auto* jobs : {&observed.jobs, &observed.mpiJobs}) {
    for (const auto& [name, job] : *jobs) campaigns.insert(job.campaignUid);
  }
  for (const auto* companions : {&observed.services, &observed.computeDomains}) {
    for (const auto& [name, each] : *companions) {
      // Its finalizer is another controller's.
      if (!each.meta.deleted) campaigns.insert(each.campaignUid);
    }
  }
}

}  // namespace

Index::Index(const Observed& observed) {
  std::vector<const Result*> results;
  results.reserve(observed.results.size());
  for (const auto& [name, result] : observed.results) {
    results.push_back(&result);
    if (result.status.verdict == Verdict::Failed) failures.emplace(result.meta.uid, &result);
  }
  std::ranges::sort(results, {}, [](const Result* result) -> const auto& { return result->spec.node; });
  for (const auto* result : results) {
    resultsByCampaign.add(result->spec.campaignUid, result);
    if (awaitsItsNode(result->status)) awaitedNodes.insert(result->spec.node);
  }

  for (const auto& [name, pod] : observed.pods) {
    if (pod.run.empty()) {
      foreignPodsByNode.add(pod.node, &pod);
      if (claimsGpus(observed, pod)) claimingGpus.insert(&pod);
      continue;
    }
    podsByRun.add(pod.run, &pod);
    campaignsWithWorkloads.insert(pod.campaignUid);
    if (!pod.finished) nodesWithOurLivePods.insert(pod.node);
  }
  addCampaignsWithJobs(observed, campaignsWithWorkloads);
  for (const auto& [name, record] : observed.records) {
    for (const auto& device : record.badDevices)
      badDevices.emplace(gpuTag(device.uuid), std::pair{&record, &device});
  }
}

const Result* Index::failure(std::string_view uid) const {
  const auto found = failures.find(uid);
  return found == failures.end() ? nullptr : found->second;
}

}  // namespace burnin
