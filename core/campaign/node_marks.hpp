#pragma once

#include "core/campaign/member.hpp"

/// All that we write on nodes: reservations, quarantines and the standing verdict.
namespace burnin {

/// The UID of the campaign that has reserved the node; empty if none has.
std::string_view claimantOf(const Node& node);

Claim claimOn(const Node& node, std::string_view campaignUid);

/// Also keeps autoscalers from removing the node. A campaign that `yields` adds no taint.
Action reserve(const Node& node, std::string_view campaignUid, bool yields);

/// Whether the node has the taint of a failure.
bool isQuarantined(const Node& node);

/// Whether a failure stands on the node: its taint, or a verdict that nobody has released.
bool standsFailed(const Node& node);

/// Lifts a reservation and changes nothing else.
Action unreserve(const Node& node);

/// Lifts a member's reservation and, in the same patch, puts its stored verdict on the node.
Action handBack(const Context& context, const Member& member);

/// The same with the taint.
Action quarantine(const Context& context, const Member& member);

/// Whether the node has the taint, and for this member's result.
bool isQuarantinedFor(const Member& member);

/// Takes back such a taint and its verdict.
Action liftQuarantine(const Context& context, const Member& member);

/// Keeps a node out of service until it passes, unless it already is.
std::optional<Action> holdBack(const Node& node, const std::string& campaign);

/// What whoever released the node gave as the reason.
std::string whyReleased(const Node& node);

/// Ends the standing verdict of a node whose quarantine a person has lifted, if that is this node.
std::optional<Action> acknowledgeRelease(const Node& node, Time now);

}  // namespace burnin
