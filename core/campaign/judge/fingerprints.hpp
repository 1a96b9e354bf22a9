#pragma once

#include "core/api/result.hpp"

/// Which of a tally's fingerprints are kept for comparison.
namespace burnin {

/// The first, and then the later ones.
std::vector<const RunFingerprints*> fingerprintsOf(const StepTally& tally);

/// Keeps the fingerprints of a `run` that `tally` has just counted as a pass, unless they tell nothing new.
/// Returns whether the run is left for compareNodes to judge.
bool keepFingerprints(StepTally& tally, const CurrentRun& run, const ResultDocument& report);

}  // namespace burnin
