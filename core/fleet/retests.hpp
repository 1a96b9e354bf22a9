#pragma once

#include "core/fleet/view.hpp"

namespace burnin {

/// Makes a campaign for each node that is annotated for a retest, and replaces the request with an answer.
void answerRetests(const FleetView& view, Actions& actions);

}  // namespace burnin
