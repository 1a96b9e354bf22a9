#pragma once

#include "core/campaign/model/campaign_node.hpp"

/// The figures that nodes' records keep, by which one campaign's nodes are compared with another's.
namespace burnin {

/// The same for the like nodes that ran the same test. `member` must have its node.
std::string speedKeyOf(const CampaignNode& member, const Test& test, const Series& series);

std::string softwareOf(const Node& node, const StepTally& tally);

/// Such as "700 W"; empty if the run did not report one.
std::string powerLimitOf(const StepTally& tally);

/// Null if the record is null, or has no such figure.
const PastSpeed* findSpeed(const NodeRecord* record, std::string_view key);

/// What the member's record is to keep of its result.
std::vector<PastSpeed> speedsToKeep(const CampaignSpec& spec, const CampaignNode& member);

/// The same for nodes whose inventories can be compared, in any campaign.
std::string inventoryKeyOf(const CampaignNode& member);

/// What else like nodes must share for the test's speeds to be compared, such as their CPUs; empty for tests
/// of GPUs.
std::string buildOf(const CampaignNode& member, const Test& test);

}  // namespace burnin
