#pragma once

#include "core/campaign/model/actions.hpp"
#include "core/campaign/model/timeouts.hpp"

namespace burnin {

struct Index;

/// The next writes for all campaigns. They are independent of each other: any subset may be made, in
/// any order, before deciding again. `observed` must include the caller's own completed writes.
Actions decide(const Observed& observed, const Timeouts& timeouts, Time now);

/// The same, for a caller that has the index already.
Actions decideWith(const Index& index, const Observed& observed, const Timeouts& timeouts, Time now);

/// Of those, the slots and taints of failures that are already stored. In a large fleet it costs far less.
Actions decideTaints(const Observed& observed, const Timeouts& timeouts, Time now);

/// Of those, what the logs that have been read add to results. It too costs far less.
Actions decideLogs(const Observed& observed, const Timeouts& timeouts, Time now);

/// What the campaign's results would be under the limits of its spec, with nothing run again, by node.
ByName<ResultStatus> judgeAgain(const Observed& observed, Campaign campaign, Time now);

}  // namespace burnin
