#pragma once

#include "core/campaign/model/campaign_node.hpp"

namespace burnin {

/// A member's part in a run.
struct Part {
  CampaignNode* member;
  Purpose purpose;
  bool partnerProven = false;
};

using Party = std::vector<Part>;

/// Gives `party` a new run of `step`. Its workload follows once every member's result says so.
void beginRun(const Context& context, Party party, int step);

/// Moves each run under way along: creates its workload, records its end, or gives it up.
/// With `stopping`, a run that has not ended is given up, to be repeated if the campaign goes on.
void followRuns(const Context& context, const CampaignNodes& members, bool stopping, Actions& actions);

}  // namespace burnin
