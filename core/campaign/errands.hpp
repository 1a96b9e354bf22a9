#pragma once

#include "core/campaign/member.hpp"

namespace burnin {

/// For a member that is under no inquiry, and has a node.
Errand errandOf(const Context& context, const Member& member);

}  // namespace burnin
