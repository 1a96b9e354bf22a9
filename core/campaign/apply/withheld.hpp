#pragma once

#include "core/campaign/model/actions.hpp"
#include "core/campaign/model/index.hpp"

namespace burnin {

/// A taint can land or be displaced long after its campaign has ended. This keeps the results'
/// `taintWithheld` true to the nodes, and finished campaigns' condition true to their results.
void followWithheldTaints(const Observed& observed, const Index& index, Time now, Actions& actions);

}  // namespace burnin
