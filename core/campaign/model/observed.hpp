#pragma once

#include <map>

#include "core/api/record.hpp"
#include "core/api/result.hpp"
#include "core/api/schedule.hpp"

namespace burnin {

struct Taint {
  std::string key;
  std::string value;
  std::string effect;
  std::string timeAdded;
  /// Whether it is one of ours that the node has under cluster-autoscaler's prefix.
  bool isPrefixed = false;

  /// As the node has it, and back.
  std::string storedKey() const;
  static Taint stored(Taint taint);
  bool isOurs() const;

  bool operator==(const Taint&) const = default;
};

struct DeviceCount {
  std::string resource;
  int capacity = 0;
  int allocatable = 0;
  /// Whether they come from ResourceSlices, so that a pod needs a claim.
  bool areClaimed = false;
};

struct Node {
  Meta meta;
  Labels labels;
  std::vector<Taint> taints;
  std::vector<DeviceCount> devices;
  int cpus = 0;
  int memoryMebibytes = 0;
  bool cordoned = false;
  bool ready = true;
  Time readyChanged;
  std::string bootId;
  /// Our annotations: a campaign's UID and a result's.
  std::string reservedBy;
  std::string quarantinedBy;
  Boxed<Condition> condition;
  /// The other annotations that we read.
  std::vector<std::pair<std::string_view, std::string>> notes;

  const Taint* taint(std::string_view key) const;
  DeviceCount count(std::string_view resource) const;
  std::optional<std::string_view> note(std::string_view key) const;
  /// Keeps an annotation, or forgets it, if it is one that we read.
  void annotate(std::string_view key, std::optional<std::string_view> value);
};

struct ContainerExit {
  int code = 0;
  std::string reason;
  std::string message;
};

/// One of our pods, or somebody else's that holds devices.
struct Pod {
  Meta meta;
  std::string node;
  /// Extended resources that it asks for, once for each unit, and its claims as kDeviceClaim and
  /// namespace/name.
  std::vector<std::string> devices;

  /// Empty for other people's pods, as is all below.
  std::string run;
  Symbol campaignUid;
  /// Whether it reports for the whole run, as a launcher does.
  bool leads = true;
  bool started = false;
  bool finished = false;
  Boxed<ContainerExit> exit;
  /// What keeps it from starting, or what ended it from outside.
  Boxed<Cause> trouble;
  /// With its digest, once the kubelet has pulled it.
  Symbol image;
};

inline constexpr const char* kDeviceClaim = "claim:";

/// A ResourceSlice of a node's GPUs.
struct GpuSlice {
  Meta meta;
  std::string node;
  /// Only the slices of a node's newest generation count.
  int64_t generation = 0;
  int gpus = 0;
  int usable = 0;
  int migDevices = 0;
  std::string product;
};

/// A ResourceClaim, by namespace/name.
struct DeviceClaim {
  Meta meta;
  /// False for other devices, and for a monitor's access.
  bool usesGpus = false;
};

/// A Job or an MPIJob of ours, or what is made for one, named after its run.
struct Job {
  Meta meta;
  std::string campaignUid;
  std::optional<std::string> failure;
  /// By a queue.
  bool suspended = false;
};

/// One that a node needs before it can offer GPUs or adapters. Its name is namespace/name.
struct DaemonSet {
  Meta meta;
  std::vector<Toleration> tolerations;
};

template <typename T>
using ByName = std::map<std::string, T, std::less<>>;

/// A node's place in the quarantine budget, and the version that the node had when it was claimed.
struct Slot {
  std::string campaignUid;
  uint64_t nodeVersion = 0;
};

struct Ledger {
  Meta meta;
  /// By node.
  ByName<Slot> slots;
};

/// All that deciding may know.
struct Observed {
  ByName<Campaign> campaigns;
  ByName<Result> results;
  ByName<Node> nodes;
  /// By namespace/name.
  ByName<Pod> pods;
  ByName<Job> jobs;
  ByName<Job> mpiJobs;
  bool mpiJobsServed = false;
  ByName<Job> services;
  ByName<Job> computeDomains;
  bool computeDomainsServed = false;
  ByName<GpuSlice> slices;
  ByName<DeviceClaim> claims;
  /// By a campaign's UID, why its namespace's Pod Security refuses its pods; empty if it does not.
  ByName<std::string> admissions;
  /// Whether there is an API server to ask that.
  bool triesPods = false;
  /// At most one.
  ByName<Ledger> ledgers;
  /// A percentage is of the GPU nodes.
  NodeCap quarantineBudget{.amount = defaults::kChartQuarantineBudgetPercent};
  /// Why the API server last refused an action, by its target.
  ByName<std::string> refusals;
  /// By a pod's UID, the document in its log; absent where that could not be read.
  ByName<std::optional<ResultDocument>> logs;

  ByName<NodeRecord> records;
  ByName<Schedule> schedules;
  ByName<DaemonSet> gpuStack;
  /// Whether the decisions are those of `tendFleet`, so that a campaign has to wait for its results to be
  /// recorded.
  bool keepsRecords = false;
  /// Whether a webhook is told of verdicts.
  bool announces = false;
  /// The operator is being uninstalled: campaigns pause and let go of everything.
  bool leaving = false;
};

}  // namespace burnin
