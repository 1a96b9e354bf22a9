#include "core/campaign/run/quota.hpp"

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/campaign/model/actions.hpp"

namespace burnin {
namespace {

/// So that a long queue costs the API server no more than a short one.
constexpr int kMostTries = 32;
/// A job is asked about once this share of its grace has gone.
constexpr int kProbeAfterShare = 10;

bool isOfQuota(const std::string* refusal) {
  return refusal != nullptr && refusal->find("exceeded quota") != std::string::npos;
}

}  // namespace

QuotaQueue::QuotaQueue(const Context& context) : context_(context) {
  const auto& observed = context.observed;
  for (const auto& [key, pod] : observed.pods) {
    if (moving_.size() == 2) break;
    if (!pod.run.empty() && !isOverQuota(pod.run)) moving_.insert(pod.run);
  }
  if (observed.refusals.empty()) return;
  for (const auto* jobs : {&observed.jobs, &observed.mpiJobs}) {
    for (const auto& [name, job] : *jobs) {
      const bool isOlder = oldestShort_ == nullptr || job.meta.created < oldestShort_->meta.created;
      if (isOlder && isOverQuota(name)) oldestShort_ = &job;
    }
  }
}

bool QuotaQueue::isOverQuota(const std::string& run) const {
  return isOfQuota(findByName(context_.observed.refusals, runTarget(run)));
}

bool QuotaQueue::canOthersMakeRoom(const std::string& run) const {
  return moving_.size() > moving_.count(run);
}

QuotaQueue::Place QuotaQueue::placeOf(const RunEvidence& evidence, const ResultStatus& stored) {
  if (evidence.run.started || hasAllPods(evidence)) return Place::None;
  const bool isRefused = isOfQuota(evidence.refusal);
  if (oldestShort_ != nullptr && evidence.job != oldestShort_) {
    if (evidence.job == nullptr) return Place::Back;
    if (isRefused) return Place::Out;
  }
  const bool hasQueued = stored.waiting && stored.waiting->cause.reason == reasons::kAwaitingQuota;
  if (!isRefused && !(hasQueued && evidence.refusal == nullptr && evidence.job == nullptr))
    return Place::None;
  if (!canOthersMakeRoom(evidence.run.name)) {
    // After a long wait its controller has backed off, and would not use the room within the grace.
    const bool isStale = hasQueued && context_.now - stored.waiting->since > context_.timeouts.start;
    return isStale && evidence.job != nullptr ? Place::Out : Place::None;
  }
  if (evidence.job == nullptr) return ++tries_ <= kMostTries ? Place::Front : Place::Back;
  // Its launcher may have tired of waiting for the other nodes, which must not use up a retry.
  const bool hasEnded = evidence.job->failure || std::ranges::any_of(evidence.pods, &Pod::finished);
  return hasEnded ? Place::Out : Place::Front;
}

bool QuotaQueue::shouldProbe(const RunEvidence& evidence) {
  if (evidence.job == nullptr || evidence.run.started || hasAllPods(evidence)) return false;
  if (evidence.refusal != nullptr) return true;
  const auto age = context_.now - evidence.job->meta.created;
  return age > context_.timeouts.start / kProbeAfterShare && ++tries_ <= kMostTries;
}

}  // namespace burnin
