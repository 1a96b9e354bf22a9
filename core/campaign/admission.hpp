#pragma once

#include "core/campaign/member.hpp"

namespace burnin {

/// Chooses the members to reserve from one pool of like nodes, spending `slots`, and ends the wait of
/// those that have waited too long. Returns those that are chosen but not in a run.
Members admit(const Context& context, const Members& pool, int& slots);

}  // namespace burnin
