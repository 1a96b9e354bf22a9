#pragma once

#include "core/formats/nccl_log.hpp"
#include "workload-images/worker/mpi/job.hpp"

namespace burnin::worker {

/// One run of a program of nccl-tests.
struct NcclOutcome {
  /// For people, such as "AllReduce on rail 3".
  std::string title;
  int ranks = 0;
  bool mustNameNetwork = false;
  ProgramRun run;
  NcclReport report;
};

/// What keeps the run from passing. With nothing, its report has a bandwidth at the largest size.
std::optional<ResultDocument> objectionTo(const NcclOutcome& outcome);

}  // namespace burnin::worker
