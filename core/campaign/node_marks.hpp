#pragma once

#include "core/campaign/member.hpp"

/// All that we write on nodes: reservations, quarantines and the standing verdict.
namespace burnin {

/// The UID of the campaign that has reserved the node; empty if none has.
std::string_view claimantOf(const Node& node);

Claim claimOn(const Node& node, std::string_view campaignUid);

Action reserve(const Node& node, std::string_view campaignUid);

/// Lifts a reservation and changes nothing else.
Action unreserve(const Node& node);

/// Lifts a member's reservation and, in the same patch, puts its stored verdict on the node.
Action handBack(const Context& context, const Member& member);

/// Ends the standing verdict of a node whose quarantine a person has lifted, if that is this node.
std::optional<Action> acknowledgeRelease(const Node& node, Time now);

}  // namespace burnin
