#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "workload-images/worker/sdc/device.hpp"

namespace burnin::worker {

/// What `--inject` accepts.
std::vector<std::string> faultNames();

/// `device`, made to miscompute in the named way; `seed` chooses where.
/// Throws std::invalid_argument for an unknown name.
std::unique_ptr<Device> withFault(std::unique_ptr<Device> device, const std::string& fault, uint64_t seed);

}  // namespace burnin::worker
