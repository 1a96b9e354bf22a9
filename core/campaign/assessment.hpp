#pragma once

#include <span>

#include "core/campaign/decide.hpp"

namespace burnin {

/// What the cluster shows of one run.
struct RunEvidence {
  const CurrentRun& run;
  /// Sorted.
  std::span<const std::string> nodes;
  int groupSize = 1;
  Duration timeout{};
  std::span<const Pod* const> pods;
  const Job* job = nullptr;
  const std::string* refusal = nullptr;
};

/// How a run ends, unless things change while we wait.
struct Ending {
  ResultDocument outcome;
  /// Zero if it is final.
  Duration patience{};
  /// What is waited for.
  Cause meanwhile;
  /// Whether the test is over and did not pass, so that stopping the run must not erase it.
  bool keptIfStopped = false;
};

/// Nothing while the run is on its way. Only a single node's own report is ever Failed.
std::optional<Ending> assess(const RunEvidence& evidence, const Patience& patience, Time now);

/// A run's `outcome` for one node. In a group, its own pod gives its findings and devices, can fail it, and
/// has to report for it to pass.
ResultDocument outcomeOn(std::string_view node, const RunEvidence& evidence, ResultDocument outcome);

bool allContainersStarted(const RunEvidence& evidence);

ResultDocument inconclusive(Cause cause);

}  // namespace burnin
