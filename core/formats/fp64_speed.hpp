#pragma once

#include <string_view>

namespace burnin {

/// What the driver tells of a GPU's model.
struct GpuModel {
  std::string_view name;
  /// Such as 90 for 9.0.
  int capability = 0;
  unsigned fp32Cores = 0;
  unsigned maxClockMhz = 0;
};

/// Its FP64 peak, with tensor cores. A model that is not known counts as slow, which only makes HPL shorter.
double fp64GflopsOf(const GpuModel& gpu);

}  // namespace burnin
