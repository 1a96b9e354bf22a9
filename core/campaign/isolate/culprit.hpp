#pragma once

#include "core/campaign/model/campaign_node.hpp"

/// When a suspect's trials show that the fault is its own.
namespace burnin {

/// A partner that was proven only afterwards is likelier to have a fault that comes and goes, so it counts
/// late.
inline constexpr size_t kTrialsBeforeHindsight = 3;

/// After a trial that ended in `last`. Tells whether the suspect has failed.
bool failIfCulprit(const Context& context, CampaignNode& suspect, const Failure& last);

/// The same between trials, when a partner that it failed with may have been proven since.
bool failInHindsight(const Context& context, CampaignNode& suspect);

}  // namespace burnin
