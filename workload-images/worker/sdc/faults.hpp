#pragma once

#include <memory>
#include <string>
#include <vector>

#include "workload-images/worker/sdc/model/catalog.hpp"

namespace burnin::sdc {

class Device;

std::vector<std::string> faultNames();

/// Whether a run with this fault, if any, must fail.
bool corrupts(const std::string& fault);

/// Puts a fault on a device's data path, where no check knows of it. The seed chooses its place, and the
/// one of `kernels` that it strikes. It shows in the first iteration after Device::startFault.
std::unique_ptr<Device> withFault(std::unique_ptr<Device> device, const std::string& fault, Word seed,
                                  const Kernels& kernels);

}  // namespace burnin::sdc
