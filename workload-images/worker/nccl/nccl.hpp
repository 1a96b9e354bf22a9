#pragma once

#include <set>

#include "workload-images/worker/mpi/job.hpp"

namespace burnin::worker {

enum class Collective { AllReduce, AllGather, AllToAll };

/// Throws std::invalid_argument.
Collective collectiveNamed(const std::string& name);

struct NcclOptions {
  /// Empty for all.
  std::set<Collective> collectives;
  uint64_t largestBytes = uint64_t{4} << 30U;
  bool rails = true;
};

/// What the test needs of an MpiJob.
struct NcclJob {
  int nodes = 1;
  int gpusPerNode = 0;
  /// Whether the user has set NCCL_DEBUG.
  bool userSetsDebug = false;
  std::function<ProgramRun(const Program&, const LineHandler&)> run;
  /// Whether NCCL must say which network it used.
  bool mustNameNetwork = false;
};

/// Runs each collective and then each rail, and stops at the first that does not pass.
ResultDocument runNccl(const NcclOptions& options, const NcclJob& job);
ResultDocument runNccl(const NcclOptions& options, MpiJob& job);

}  // namespace burnin::worker
