#pragma once

#include "core/formats/cp_bench_log.hpp"
#include "core/formats/log_status.hpp"

namespace burnin {

struct CpBenchReport {
  /// A process whose checksum is not that of the reference, or else of the majority.
  struct Culprit {
    /// "rank 3", or "process HOST:PID" where ranks do not tell them apart.
    std::string name;
    std::optional<int> rank;
    /// The first that differs.
    uint64_t step = 0;
    std::string checksum;
    std::string expected;
  };

  CpBenchRun run;
  /// Speed has no part in it.
  LogStatus status = LogStatus::Incomplete;
  std::string problem;
  std::optional<DeathCause> cause;
  std::vector<std::string> notes;
  /// Those that two processes, or the only one, logged alike, and none otherwise.
  std::map<uint64_t, std::string> agreed;
  /// The first step at which any two processes differ.
  std::optional<uint64_t> disagreement;
  std::vector<Culprit> culprits;
  size_t referenceSteps = 0;
  /// The slowest process's.
  std::optional<double> stepTimeMs;
  std::optional<double> throughput;
  /// A sentence for each process that misses the target.
  std::vector<std::string> slow;
};

struct CpBenchDemands {
  /// Healthy runs.
  std::vector<CpBenchReport> references;
  std::optional<double> targetStepTimeMs;
};

CpBenchReport judgeCpBench(CpBenchRun run, const CpBenchDemands& demands);

}  // namespace burnin
