#pragma once

#include <vector>

#include "workload-images/worker/sdc/model/load.hpp"

namespace burnin::sdc {

/// The share of its power limit at which a GPU counts as fully loaded.
inline constexpr double kFullPower = 0.95;

/// Chooses the product with which a device is heated: it tries each, and then keeps to the hottest.
class HeatChoice {
 public:
  /// NVML's power is the mean of the last second, so a shorter trial would read its predecessor's too.
  static constexpr Seconds kTrial{1.5};

  /// `kernels` is not empty.
  explicit HeatChoice(std::vector<size_t> kernels) : kernels_(std::move(kernels)) {}

  /// Several may reach the power limit. Those take turns, a phase each, so that more units get hot.
  size_t kernelFor(size_t phase);
  /// Of a pass with that kernel. `heat` is any figure that grows with the power.
  void add(Seconds time, double heat);

 private:
  std::vector<size_t> kernels_;
  /// Of the kernels whose trials are over.
  std::vector<double> heats_;
  size_t phase_ = 0;
  Seconds inTrial_{};
};

}  // namespace burnin::sdc
