#pragma once

#include "core/campaign/schedule/dispatch.hpp"

/// Chooses the partner that tells the most about each suspect.
namespace burnin {

/// A failure with an unproven partner shows nothing, so past the first round that is the last resort.
enum class Partners { Promising, Any };

/// For those of a pool's suspects whose inquiry is about the test of `step`.
void launchTrials(const Context& context, const CampaignNodes& pool, int step, Dispatch& dispatch,
                  Partners partners);

bool needsTrial(const CampaignNode& member);

/// Whether it is in a run of the test, or in one that is about to begin or has yet to be judged.
bool isInTest(const CampaignNode& member, const Test& test);

}  // namespace burnin
