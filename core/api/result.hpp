#pragma once

#include <vector>

#include "core/api/measurements.hpp"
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

enum class Agreement { Pending, Agreed, NoPeers, Outvoted, NoMajority };

inline constexpr std::array<std::string_view, 5> kAgreementNames{"Pending", "Agreed", "NoPeers", "Outvoted",
                                                                 "NoMajority"};

/// The fingerprints of a run that passed its own checks, and how they compare with those of other nodes.
struct Ballot {
  std::string key;
  /// Step and hash.
  std::vector<std::pair<uint64_t, uint64_t>> hashes;
  Agreement agreement = Agreement::Pending;
};

/// A hash as 16 hex digits, and back.
std::string formatHash(uint64_t hash);
uint64_t parseHash(const std::string& digits);

struct FinishedRun {
  std::string test;
  int groupSize = 1;
  Verdict verdict = Verdict::Inconclusive;
  Cause cause;
  std::vector<std::string> partners;
  std::map<std::string, std::string> parameters;
  std::optional<Ballot> ballot;
  /// Whether some of what the worker reported is missing.
  bool abridged = false;
  /// The workload that is kept until its log has been read.
  std::string pendingLog;

  bool awaitsComparison() const { return ballot && ballot->agreement == Agreement::Pending; }
};

/// What one write adds to the findings and devices of a stored result.
struct NewEvidence {
  std::string test;
  int groupSize = 1;
  std::vector<Finding> findings;
  std::vector<DeviceReport> devices;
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
  /// It failed after it was freed, so it has to be reserved again for the verdict to reach it.
  bool needsReservation = false;
  int nextStep = 0;
  int runsStarted = 0;
  std::optional<Wait> waiting;
  std::optional<CurrentRun> current;
  std::vector<FinishedRun> runs;
  /// Written only together with new evidence.
  Measurements measurements;

  /// These two are written but never read back, to keep them out of the cache. Empty changes nothing.
  std::vector<NewEvidence> newEvidence;
  std::string logExcerpt;
};

struct Result {
  Meta meta;
  ResultSpec spec;
  ResultStatus status;
};

}  // namespace burnin
