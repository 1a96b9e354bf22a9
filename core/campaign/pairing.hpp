#pragma once

#include "core/campaign/dispatch.hpp"

namespace burnin {

/// Finds partners for a pool's suspects, and forms the groups that are to run again.
void pairSuspects(const Context& context, const Members& pool, Dispatch& dispatch);

/// For a pool in which nothing is under way: its suspects that are left have no partner to hope for.
void giveUpOnSuspects(const Context& context, const Members& pool);

}  // namespace burnin
