#pragma once

#include "workload-images/worker/health/rules.hpp"

namespace burnin::worker {

/// Sets `powerLimit`, if known. Of several limits give the lowest, as the slowest GPU sets a job's pace.
void addPowerLimit(std::map<std::string, std::string>& traits, std::optional<double> watts);

HealthReport judgeHealth(const NodeHistory& node);

}  // namespace burnin::worker
