#pragma once

#include <optional>

#include "core/api/defaults.hpp"

namespace burnin {

/// How long the operator waits.
struct Timeouts {
  /// For a pod that cannot be created, scheduled or pulled.
  Duration start = defaults::kChartStartGrace;
  /// For a node that offers too few devices.
  Duration devices = defaults::kChartDeviceGrace;
  /// For a node that went down to come back with its run, and for its neighbours to go down with it.
  Duration outage = defaults::kChartOutageGrace;
  /// For a node that is gone, before its record is deleted.
  Duration record = defaults::kChartRecordTTL;
  /// For a finished campaign that has no time to live of its own. Absent is for ever.
  std::optional<Duration> campaign;
};

}  // namespace burnin
