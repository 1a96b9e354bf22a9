#pragma once

#include <vector>

#include "core/api/meta.hpp"
#include "core/api/result_document.hpp"

namespace burnin {

enum class WorkloadKind { Pod, Job, MPIJob };

inline constexpr std::array<std::string_view, 3> kWorkloadKindNames{"Pod", "Job", "MPIJob"};

constexpr std::string_view nameOf(WorkloadKind kind) {
  return kWorkloadKindNames.at(static_cast<size_t>(kind));
}

struct ResultSpec {
  std::string campaign;
  std::string campaignUid;
  std::string node;
  /// A new machine under the same name is another node.
  std::string nodeUid;
  int expectedDevices = 0;
};

/// Written to every member's result before the workload is created, so a restart finds it.
struct CurrentRun {
  /// Also the name of the workload.
  std::string name;
  int step = 0;
  std::string test;
  WorkloadKind kind = WorkloadKind::Pod;
  Time created;
  /// When all its containers were first seen running, by the operator's clock: a new node's may be off.
  std::optional<Time> started;
};

struct FinishedRun {
  std::string test;
  int groupSize = 1;
  Verdict verdict = Verdict::Inconclusive;
  Cause cause;
  std::vector<std::string> partners;
  std::map<std::string, std::string> parameters;
};

struct Measurement {
  std::string name;
  double value = 0;
  std::string test;
  int groupSize = 1;
};

struct Wait {
  Cause cause;
  Time since;
  /// Earlier than `since` if one cause has followed another.
  Time began;
};

struct ResultStatus {
  std::optional<Verdict> verdict;
  Cause cause;
  bool drill = false;
  bool reservationRemoved = false;
  int nextStep = 0;
  int runsStarted = 0;
  std::optional<Wait> waiting;
  std::optional<CurrentRun> current;
  std::vector<FinishedRun> runs;
  std::vector<Measurement> measurements;
  std::vector<Finding> findings;
  /// Written but never read back, to keep it out of the cache. Empty leaves the stored one alone.
  std::string logExcerpt;
};

struct Result {
  Meta meta;
  ResultSpec spec;
  ResultStatus status;
};

}  // namespace burnin
