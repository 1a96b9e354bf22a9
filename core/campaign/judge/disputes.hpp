#pragma once

#include "core/campaign/model/campaign_node.hpp"
#include "core/campaign/rules/majority.hpp"

/// What follows for a node from the ruling on one run's fingerprints.
namespace burnin {

/// Stored fingerprints, and whose they are.
struct HeldFingerprints {
  CampaignNode* member;
  const StepTally* tally;
  const RunFingerprints* fingerprints;

  int step() const { return fingerprints->run ? fingerprints->run->step : tally->step; }
};

/// `peer` is a node that has the most common hash. `isExplained` says that a node of the run's group has
/// already failed for wrong answers.
void applyRuling(const Context& context, const HeldFingerprints& held, const Ruling& ruling,
                 const std::string& peer, bool isExplained);

}  // namespace burnin
