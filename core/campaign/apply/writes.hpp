#pragma once

#include "core/campaign/apply/budget.hpp"
#include "core/campaign/schedule/capacity.hpp"

/// Turns what a decision has made of a campaign's members into actions.
namespace burnin {

void writeResults(const Context& context, const CampaignNodes& members, Actions& actions);

/// Puts a member's stored result on its node, in the patch that ends its reservation.
std::optional<Action> handBack(const Context& context, const CampaignNode& member);

/// Nodes follow only what is already stored, so a crash never leaves a taint without its result.
void writeNodes(const Context& context, const CampaignNodes& members, Capacity capacity, const Budget& budget,
                TakenNodes& taken, Actions& actions);

}  // namespace burnin
