#pragma once

#include "core/campaign/member.hpp"

namespace burnin {

/// Fails each accused member once its neighbours have shown that the fault is its own. Where most of a domain
/// is slow, hot or braked alike, the fault is the domain's.
void settleAccusations(const Context& context, const Members& members);

}  // namespace burnin
