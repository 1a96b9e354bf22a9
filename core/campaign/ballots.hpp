#pragma once

#include "core/api/result.hpp"

/// Which of a record's fingerprints are kept for comparison.
namespace burnin {

/// The first, and then the later ones.
std::vector<const Ballot*> ballotsOf(const FinishedRun& record);

/// Keeps the fingerprints of a `run` that `record` has just counted as a pass, unless they tell nothing new.
/// Returns whether the run is left for compareNodes to judge.
bool castBallot(FinishedRun& record, const CurrentRun& run, const ResultDocument& report);

}  // namespace burnin
