#pragma once

#include "bench/fleet/judges.hpp"

namespace burnin::fleet {

struct Count {
  size_t hits = 0;
  size_t of = 0;

  void add(bool hit) {
    hits += hit ? 1 : 0;
    ++of;
  }
};

/// Judgements against the truth, over any number of fleets.
struct Score {
  Count healthyBlamed;
  /// Of the nodes with a lasting fault: failed; failed or in a finding; and those or with a warning.
  Count persistentNamed;
  Count persistentFound;
  Count persistentWarned;
  Count intermittentNamed;
  /// For persistent faults, how many searches took each number of rounds.
  std::map<int, size_t> rounds;
  std::map<int, size_t> roundsWhenScarce;
  double elapsed = 0;
  /// In fleets whose links and switches are all good.
  Count healthyUndecided;
  Count fleetsWithFalseFindings;
  Count badSwitchesFound;
  size_t endless = 0;
  size_t nodeRuns = 0;
  size_t nodes = 0;

  /// Returns what went wrong in this fleet, if anything.
  std::string add(const World& world, const Judgement& judgement);

 private:
  std::string addPersistent(int node, const Fault& fault, const Judgement& judgement);
};

}  // namespace burnin::fleet
