#pragma once

#include "core/campaign/member.hpp"

namespace burnin {

/// The nodes that older campaigns reserve in this decision.
using TakenNodes = std::unordered_set<std::string_view>;

/// Adds the next writes of a campaign that has not completed.
void advance(const Context& context, TakenNodes& taken, Actions& actions);

}  // namespace burnin
