#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/api/result_document.hpp"
#include "workload-images/worker/inconclusive.hpp"
#include "workload-images/worker/sdc/known_product.hpp"

namespace burnin::worker {

struct WrongProduct {
  uint64_t seed = 0;
  Mismatch mismatch;
};

/// What one device has done so far.
struct DeviceTally {
  std::string device;
  uint64_t products = 0;
  uint64_t wrongProducts = 0;
  std::optional<WrongProduct> firstWrong;
  /// Why the device stopped working, if it did.
  std::optional<std::string> error;
};

struct SdcTally {
  std::vector<DeviceTally> devices;
  size_t order = 0;
  double seconds = 0;
  bool faultInjected = false;
  std::optional<Inconclusive> endedEarly;
};

ResultDocument judgeSdc(const SdcTally& tally);

}  // namespace burnin::worker
