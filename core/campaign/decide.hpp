#pragma once

#include "core/campaign/actions.hpp"

namespace burnin {

struct Patience {
  /// For a pod that cannot be created, scheduled or pulled.
  Duration start = std::chrono::minutes{2};
  /// For a node that offers too few devices.
  Duration devices = std::chrono::minutes{2};
  /// For a node that went down to come back with its run, and for its neighbours to go down with it.
  Duration outage = std::chrono::minutes{1};
  /// For a node that is gone, before its record is deleted.
  Duration record = std::chrono::days{90};
  /// For a finished campaign that has no time to live of its own. Absent is for ever.
  std::optional<Duration> campaign;
};

/// The next writes for all campaigns. They are independent of each other: any subset may be made, in
/// any order, before deciding again. `observed` must include the caller's own completed writes.
Actions decide(const Observed& observed, const Patience& patience, Time now);

/// Of those, the slots and taints of failures that are already stored. In a large fleet it costs far less.
Actions decideTaints(const Observed& observed, const Patience& patience, Time now);

}  // namespace burnin
