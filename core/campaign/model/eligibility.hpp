#pragma once

#include "core/campaign/model/campaign_node.hpp"

namespace burnin {

/// Why a campaign must leave a node alone: a cordon or a quarantine that it does not include, or sliced GPUs.
std::optional<Cause> whyOffLimits(const NodeChoice& choice, const Node& node);

/// Why a member can take no further part, not even in the run that it is in.
std::optional<Cause> whyWithdrawn(const Context& context, const CampaignNode& member);

/// Somebody else's pod that is using the node's GPUs or `resource`; null if it is idle.
const Pod* occupantOf(const Index& index, const Node& node, std::string_view resource);

/// `member` must have a node.
std::optional<Obstacle> obstacleOf(const Context& context, const CampaignNode& member);

/// Whether the node offers some of its devices, but not all.
bool lacksDevices(const std::optional<Obstacle>& obstacle);

/// How many devices its pods ask for: all that it should have, or all that it has if that is more.
int devicesToTest(const Context& context, const CampaignNode& member);

/// Whether it is somebody else's taint that some of the campaign's pods do not tolerate.
bool keepsTestsOff(const NodeChoice& choice, const Taint& taint);

}  // namespace burnin
