#pragma once

#include <set>

#include "bench/fleet/measured.hpp"
#include "bench/fleet/score.hpp"

/// Campaigns with default limits whose runs report what real nodes measured, each node's runs in a loop.
namespace burnin::fleet {

struct ProductScore {
  /// Of the nodes none of whose GPUs ever drops.
  Count steadyNotPassed;
  Count steadyWarned;
  /// Of those with a GPU that dropped in two or more of the runs that it got: failed, or named by a warning.
  Count droppersNamed;
  size_t droppersFailed = 0;
};

/// As an SDC test with `iterations`.
ProductScore replayProducts(const std::vector<MeasuredFleet>& fleets, int iterations);

struct TrainingScore {
  Count withinLimitNotPassed;
  /// Of those that trail by 3 to 8%, and by more.
  Count behindNamed;
  Count pastLimitNamed;
  size_t pastLimitFailed = 0;
};

TrainingScore replayTraining(const std::vector<MeasuredFleet>& fleets);

struct PairScore {
  Count passed;
  std::set<std::string> tainted;
  size_t findings = 0;
};

/// As an NCCL test of all pairs, with the usual limit on each of `measurements`.
PairScore replayPairs(const PairFigures& pairs, const std::set<std::string>& measurements);

/// The runs, for each of its members, that it takes to clear one crash of a job of `size` nodes among
/// `nodes`.
double runsToClearOneCrash(int size, int nodes);

}  // namespace burnin::fleet
