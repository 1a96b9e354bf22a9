#pragma once

#include "core/campaign/budget.hpp"
#include "core/campaign/room.hpp"

namespace burnin {

/// Adds the next writes of a campaign that has not completed.
void advance(const Context& context, TakenNodes& taken, Budget& budget, Actions& actions);

}  // namespace burnin
