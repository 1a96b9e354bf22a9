#pragma once

#include "core/campaign/model/campaign_node.hpp"

/// One suspect's part in an inquiry: how it opens, goes on and ends.
namespace burnin {

/// Takes in a group's `run` whose speed has been judged. It may open, advance or end the member's inquiry.
void judgeGroupRun(const Context& context, CampaignNode& member, const CurrentRun& run,
                   const Failure& failure);

/// The same for a run that neither clears nor accuses.
void noteDoubtfulRun(const Context& context, CampaignNode& member, const CurrentRun& run);

/// Ends an inquiry, and its test, as Inconclusive.
void abandonInquiry(const Context& context, CampaignNode& member, const std::string& why);

/// `how` says what the two do together.
SharedFault pairFault(const Context& context, const CampaignNode& member, const std::string& partner,
                      const std::string& how);

/// Ends an inquiry with a fault that is not the node's own.
void shareFault(const Context& context, CampaignNode& member, SharedFault fault);

}  // namespace burnin
