#pragma once

#include "core/campaign/member.hpp"

namespace burnin {

/// Stores that a member waits at its obstacle, and gives it a verdict once it has waited too long.
void waitAtObstacle(const Context& context, Member& member);

/// Says in the result of a member that rests what it waits for.
void noteRest(const Context& context, Member& member);

}  // namespace burnin
