#pragma once

#include "core/campaign/election.hpp"
#include "core/campaign/member.hpp"

/// What follows for a node from the ruling on one of its ballots.
namespace burnin {

/// A stored ballot, and whose it is.
struct Holding {
  Member* member;
  const FinishedRun* record;
  const Ballot* ballot;

  int step() const { return ballot->run ? ballot->run->step : record->step; }
};

/// `peer` is a node that has the most common hash. `isExplained` says that a node of the ballot's group has
/// already failed for wrong answers.
void applyRuling(const Context& context, const Holding& holding, const Ruling& ruling,
                 const std::string& peer, bool isExplained);

}  // namespace burnin
