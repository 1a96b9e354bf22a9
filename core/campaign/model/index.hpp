#pragma once

#include <unordered_map>
#include <unordered_set>

#include "core/campaign/model/observed.hpp"

namespace burnin {

template <typename T>
class ListsByKey {
 public:
  void add(std::string_view key, const T* item) { lists_[key].push_back(item); }

  const std::vector<const T*>& operator[](std::string_view key) const {
    static const std::vector<const T*> none;
    const auto found = lists_.find(key);
    return found == lists_.end() ? none : found->second;
  }

 private:
  std::unordered_map<std::string_view, std::vector<const T*>> lists_;
};

/// Look-ups into one Observed, made once for each decision so that none scans the fleet.
struct Index {
  explicit Index(const Observed& observed);

  /// Null if there is no such result, or it is not Failed.
  const Result* failure(std::string_view uid) const;

  /// In the order of their nodes' names.
  ListsByKey<Result> resultsByCampaign;
  /// The results that are Failed, by their UIDs.
  std::map<std::string_view, const Result*> failures;
  ListsByKey<Pod> podsByRun;
  /// Only those that hold devices. A claim that is not known may be of GPUs.
  ListsByKey<Pod> foreignPodsByNode;
  std::unordered_set<const Pod*> claimingGpus;
  std::unordered_set<std::string_view> nodesWithOurLivePods;
  std::unordered_set<std::string_view> campaignsWithWorkloads;
  /// Those that a campaign waits for, because another has them.
  std::unordered_set<std::string_view> awaitedNodes;
  /// By a GPU's tag, each node's record of its failure.
  std::unordered_multimap<std::string, std::pair<const NodeRecord*, const BadDevice*>> badDevices;
};

/// Brings every node up to date with its ResourceSlices.
void countSlices(ByName<Node>& nodes, const ByName<GpuSlice>& slices);

template <typename T>
const T* findByName(const ByName<T>& objects, std::string_view name) {
  const auto found = objects.find(name);
  return found == objects.end() ? nullptr : &found->second;
}

}  // namespace burnin
