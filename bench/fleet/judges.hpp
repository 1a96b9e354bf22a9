#pragma once

#include <map>
#include <set>

#include "bench/fleet/world.hpp"
#include "core/api/result.hpp"

/// Ways to find a fleet's bad nodes.
namespace burnin::fleet {

/// From a failed group to its culprit, without runs that the harness lost.
struct Search {
  int rounds = 0;
  /// Its first partner was not proven.
  bool scarce = false;
  /// In lengths of a run, waits included.
  double elapsed = 0;
};

struct Judgement {
  std::set<int> blamed;
  std::set<int> undecided;
  /// Those with a part in a finding, and those with a warning on their speed.
  std::set<int> inFinding;
  std::set<int> warned;
  std::map<int, Search> searches;
  size_t findings = 0;
  bool ended = true;
  /// Each counts once for every node in it.
  size_t nodeRuns = 0;
};

bool isWarnedOfSpeed(const ResultStatus& status);

/// The operator's own decisions. With `trace`, prints every run and verdict.
Judgement runCampaign(World world, bool trace = false);

/// Every node of a run that fails, or that trails the median by the usual limit twice.
Judgement blameWholeGroups(World world);

/// Halves such a group until a pair is left, and tries each of the two with a node that has passed.
Judgement bisect(World world);

}  // namespace burnin::fleet
