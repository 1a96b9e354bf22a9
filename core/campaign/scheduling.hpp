#pragma once

#include "core/campaign/member.hpp"

namespace burnin {

/// Marks the members that the campaign needs reserved, at most `cap`, and begins the runs that can begin.
void schedule(const Context& context, const Members& members, int cap);

}  // namespace burnin
