#pragma once

#include <atomic>
#include <condition_variable>
#include <thread>

#include "core/campaign/model/observed.hpp"
#include "kube/client.hpp"

namespace burnin::kube {

enum class Resource {
  Campaigns,
  Results,
  Nodes,
  Pods,
  Jobs,
  MpiJobs,
  Ledgers,
  Records,
  Schedules,
  GpuStack,
  Services,
  ComputeDomains,
  Slices,
  Claims
};

constexpr Resource resourceOf(WorkloadKind kind) {
  if (kind == WorkloadKind::Pod) return Resource::Pods;
  return kind == WorkloadKind::Job ? Resource::Jobs : Resource::MpiJobs;
}

/// The cluster as far as we know it, our own writes included. Safe to share between threads.
class Cache {
 public:
  explicit Cache(std::string ourNamespace);
  ~Cache();

  /// Fills the cache, and keeps it filled for as long as the threads live.
  [[nodiscard]] std::vector<std::jthread> watch(Cluster& cluster, Duration watchTimeout);

  /// Whether every collection has been listed.
  bool synced() const;

  /// By resource, whether its watch keeps failing.
  std::map<std::string, bool> brokenWatches() const;

  /// Returns after the next change, or at once if there has been one since the last call.
  void waitForChange(Duration timeout, const std::stop_token& stop);

  /// Whether a change since the last call of `forgetPressingNews` must not wait behind bulk work: a pod of
  /// ours has failed, or a person has changed a campaign.
  bool hasPressingNews() const { return pressing_; }
  void forgetPressingNews() { pressing_ = false; }
  void waitForPressingNews(Duration timeout, const std::stop_token& stop);

  /// Calls `use` with the cache locked.
  template <typename Use>
  auto with(const Use& use) {
    const std::scoped_lock lock{mutex_};
    countNewSlices();
    return use(observed_);
  }

  /// Takes in the object that the API server replied with, and returns its version.
  uint64_t written(Resource resource, const std::string& reply);

  /// Notes a deletion that the watch has yet to show.
  void deleting(Resource resource, const Meta& object);

  /// Answers for a pod's log.
  void logRead(const std::string& podUid, std::optional<ResultDocument> document);

  /// Answers a TryPods.
  void podsTried(const std::string& campaignUid, std::string refusal);

  const Tally& lists() const { return lists_; }

 private:
  class Feed;
  template <typename T>
  class TypedFeed;

  /// These two need the lock.
  void notify();
  void countNewSlices();

  std::string namespace_;
  mutable std::mutex mutex_;
  std::condition_variable_any changes_;
  bool changed_ = false;
  /// Whether a node or a slice has changed since they were last put together.
  bool hasNewSlices_ = false;
  std::condition_variable_any pressingChanges_;
  std::atomic<bool> pressing_ = false;
  Observed observed_;
  std::map<Resource, std::unique_ptr<Feed>> feeds_;
  Tally lists_;
};

}  // namespace burnin::kube
