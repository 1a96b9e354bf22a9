#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "core/api/result_document.hpp"
#include "workload-images/worker/sdc/device.hpp"
#include "workload-images/worker/system/stop.hpp"

namespace burnin::worker {

struct SdcOptions {
  std::string backend;
  Duration duration{};
  /// Each device's products use seed, seed + 1, and so on.
  uint64_t seed = 0;
  /// One of faultNames(), or empty.
  std::string fault;
  /// Three such matrices take 14 MB on each device.
  size_t order = 767;
};

/// Loads a back end's module. Throws Inconclusive; never substitutes another back end.
Devices openBackend(const std::string& backend);

/// Keeps all devices multiplying at once, and checks every product.
/// `onFailure` hears of the first wrong answer at once, in case the run never gets to its end.
ResultDocument runSdc(const SdcOptions& options, Devices devices, const Stop& stop,
                      const std::function<void(const ResultDocument&)>& onFailure = {});

}  // namespace burnin::worker
