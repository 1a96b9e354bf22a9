#pragma once

#include <cstdint>
#include <vector>

#include "core/api/result_document.hpp"
#include "machine/system/stop.hpp"

namespace burnin::worker {

/// What a node offers an MPI job: a rank for each GPU, or with no GPUs for each CPU.
struct NodeFacts {
  int ranks = 0;
  uint64_t bytesPerRank = 0;
  bool hasRdma = false;
  /// The memory that the pod may use.
  uint64_t hostBytes = 0;
  /// Each is the lowest of its GPUs'.
  std::optional<double> powerLimitWatts, fp64Gflops;

  bool operator==(const NodeFacts&) const = default;
};

/// `devices` is the number of GPUs to use, or 0 for the CPUs. Throws Inconclusive when they are not there.
NodeFacts examineThisNode(int devices, const Stop& stop);

/// What every one of `nodes` can offer.
NodeFacts leastOf(const std::vector<NodeFacts>& nodes);

/// Facts travel to the launcher as a result document, as does the reason for having none.
ResultDocument toDocument(const NodeFacts& facts);
NodeFacts factsIn(const ResultDocument& document);

}  // namespace burnin::worker
