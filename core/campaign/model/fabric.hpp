#pragma once

#include "core/campaign/model/campaign_node.hpp"

/// What a run's pods are given to reach each other: RDMA adapters, and NVLink between nodes.
namespace burnin {

/// The RDMA resources that a pod could have on the node. Pods without GPUs, such as a storage driver's, keep
/// theirs.
Offer offerOf(const Index& index, const Node& node);

/// Gives each of a pool's members the offer that most of them have.
void noteUsualOffer(const Context& context, const CampaignNodes& pool);

/// Whether a run of the test takes the nodes' adapters without being told to.
bool takesFabric(const Test& test, int groupSize);

/// Why a member that has come to its groups cannot be in one: it offers less than like nodes do.
std::optional<Cause> whyOfferFallsShort(const Context& context, const CampaignNode& member);

Attachments attachmentsOf(const Context& context, const Test& test, const CampaignNodes& group);

}  // namespace burnin
