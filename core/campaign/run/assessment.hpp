#pragma once

#include <span>

#include "core/campaign/model/observed.hpp"
#include "core/campaign/model/timeouts.hpp"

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

/// What a run means for one node.
struct Outcome {
  ResultDocument report;
  /// The reason for which its group failed as a whole, which does not say whose fault that was.
  std::string wrongAnswer;
  /// Whether a doubt in a group's run comes from this node's own report.
  bool isOwn = false;
};

/// How a run ends, unless things change while we wait.
struct Ending {
  ResultDocument outcome;
  /// Zero if it is final.
  Duration timeout{};
  /// What is waited for.
  Cause meanwhile;
  /// Whether the test is over and did not pass, so that stopping the run must not erase it.
  bool keptIfStopped = false;
  std::string wrongAnswer;
  /// Whether the outcome is one node's doubt about itself.
  bool isDissent = false;
};

/// Nothing while the run is on its way. Only a single node's own report is ever Failed.
std::optional<Ending> assess(const RunEvidence& evidence, const Timeouts& timeouts, Time now);

/// In a group, a node's own pod gives its findings and devices, can fail it, and
/// has to report for it to pass.
Outcome outcomeOn(std::string_view node, const RunEvidence& evidence, const Ending& ending);

bool hasAllPods(const RunEvidence& evidence);
bool allContainersStarted(const RunEvidence& evidence);

}  // namespace burnin
