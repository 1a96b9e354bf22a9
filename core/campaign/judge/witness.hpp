#pragma once

#include "core/campaign/judge/appraisal.hpp"

/// A node that has turned slow may only be the first to meet a hot hall. So it fails only once a like node
/// has shown the usual speed since.
namespace burnin {

/// Of a node that `appraisal` finds Slow.
bool lacksWitness(const Context& context, const CampaignNode& member, const StepTally& tally,
                  const Appraisal& appraisal, const Peers& peers);

/// Has one like node run the step again. False if none can.
bool callWitness(const Context& context, const CampaignNode& member, const Appraisal& appraisal,
                 Peers& peers);

}  // namespace burnin
