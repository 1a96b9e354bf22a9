#pragma once

#include "workload-images/worker/health/history.hpp"
#include "workload-images/worker/inconclusive.hpp"

namespace burnin::worker {

struct HealthReport {
  /// Failures come first, and a lost GPU before all, since it brings its siblings' links down.
  std::vector<Finding> findings;
  std::vector<DeviceReport> gpus;
  std::vector<DeviceReport> ports;
  size_t expectedGpus = 0;
  /// Why no test can pass, though nothing proves the node faulty.
  std::optional<Inconclusive> doubt;
  /// Why the GPUs went unwatched. A test with evidence of its own may still pass.
  std::optional<Inconclusive> unwatched;
  std::map<std::string, std::string> traits;
};

/// Sets `powerLimit`, if known. Of several limits give the lowest, as the slowest GPU sets a job's pace.
void addPowerLimit(std::map<std::string, std::string>& traits, std::optional<double> watts);

HealthReport judgeHealth(const NodeHistory& node);

}  // namespace burnin::worker
