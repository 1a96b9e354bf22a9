#pragma once

#include <string>

#include "workload-images/worker/sdc/model/device.hpp"

namespace burnin::sdc {

struct Backend {
  Devices devices;
  /// A digest of the program and the module. Another build may compute other results.
  std::string build;
};

/// Loads a back end's module. Throws Inconclusive; never substitutes another back end.
Backend openBackend(const std::string& name);

}  // namespace burnin::sdc
