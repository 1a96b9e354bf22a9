#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/api/duration.hpp"
#include "workload-images/worker/sdc/model/load.hpp"

namespace burnin::sdc {

struct Options {
  std::string backend;
  Duration duration{};
  /// The iterations use seed, seed + 1, and so on, unless the seed is held.
  uint64_t seed = 0;
  bool holdSeed = false;
  /// Empty for all.
  std::vector<std::string> kernels;
  Load load = Load::Mixed;
  std::optional<int> memoryPercent;
  Duration hangTimeout = std::chrono::minutes{2};
  /// The least number that must be there.
  int devices = 0;
  /// One of faultNames(), or empty.
  std::string fault;

  uint64_t seedOf(uint64_t iteration) const { return holdSeed ? seed : seed + iteration; }
};

}  // namespace burnin::sdc
