#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace burnin {

struct Toleration {
  std::string key;
  /// Absent for any.
  std::optional<std::string> value;
  std::string effect;

  bool operator==(const Toleration&) const = default;
};

/// What decisions and manifests need to know of `pod`, with a test's on top of its campaign's.
struct PodAsks {
  /// Whether `rdma` is given. What it leaves open follows from what the nodes offer.
  bool hasRdma = false;
  std::string rdmaResource;
  std::optional<int> rdmaCount;
  std::optional<bool> locksMemory;
  std::string sharedMemory;
  bool hostNetwork = false;
  std::optional<bool> readsKernelLog;
  bool hasSidecars = false;
  std::string queue;
  std::string scheduler;
  /// Only their names.
  std::set<std::string> resources;
  std::set<std::string> annotations;
  std::vector<Toleration> tolerations;

  bool wantsTcp() const { return rdmaCount == 0; }
};

}  // namespace burnin
