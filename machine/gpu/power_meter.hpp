#pragma once

#include <optional>
#include <string>

#include "machine/gpu/nvml.hpp"

namespace burnin {

struct Power {
  /// On Ampere and later, except the A100, the mean of the last second.
  double drawWatts = 0;
  double limitWatts = 0;
};

/// One GPU's power draw and enforced limit. It calls the driver on the caller's thread, with no timeout.
class PowerMeter {
 public:
  /// `uuid` reads "GPU-…". Throws std::runtime_error without NVML or that GPU.
  explicit PowerMeter(const std::string& uuid);

  /// Nothing where the GPU does not tell.
  std::optional<Power> read() const;

 private:
  Nvml nvml_;
  nvml::Device device_ = nullptr;
};

}  // namespace burnin
