#pragma once

#include "core/campaign/budget.hpp"
#include "core/campaign/room.hpp"

/// Turns what a decision has made of a campaign's members into actions.
namespace burnin {

void writeResults(const Context& context, const Members& members, Actions& actions);

/// Nodes follow only what is already stored, so a crash never leaves a taint without its result.
void writeNodes(const Context& context, const Members& members, Room room, const Budget& budget,
                TakenNodes& taken, Actions& actions);

}  // namespace burnin
