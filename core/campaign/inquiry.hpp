#pragma once

#include "core/campaign/member.hpp"

/// Finds whom a group's failure follows: a node, a pair, a domain, or only a large group.
namespace burnin {

/// Ends the inquiries that are decided, and gives the other suspects their errands.
void advanceInquiries(const Context& context, const Members& members);

/// The size of the group, or the half of it, that is to run again.
int replaySize(const Inquiry& inquiry);

/// Those of a failed group's `suspects` that run again with `member`.
Members replayParty(const Member& member, const Members& suspects);

}  // namespace burnin
