#pragma once

#include "core/campaign/dispatch.hpp"

namespace burnin {

/// A failure with an unproven partner shows nothing, so past the first round that is the last resort.
enum class Partners { Promising, Any };

/// Finds partners for a pool's suspects, and forms the groups that are to run again.
void pairSuspects(const Context& context, const Members& pool, Dispatch& dispatch, Partners partners);

/// With nothing under way, the suspects that are left have no partner to hope for.
void giveUpOnSuspects(const Context& context, const Members& members);

}  // namespace burnin
