#pragma once

#include "core/campaign/apply/budget.hpp"
#include "core/campaign/schedule/capacity.hpp"

namespace burnin {

/// Adds the next writes of a campaign that has not completed.
void advance(const Context& context, TakenNodes& taken, Budget& budget, Actions& actions);

/// Of those, the slots and taints of its stored failures.
void advanceTaints(const Context& context, Budget& budget, Actions& actions);

/// Of those, what the logs that have been read add to its results.
void advanceLogs(const Context& context, Actions& actions);

/// The statuses that `advance` would give the results of a finished campaign whose limits have changed.
ByName<ResultStatus> judgedWithoutRuns(const Context& context);

}  // namespace burnin
