#pragma once

#include <cstdint>
#include <functional>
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
  /// Whether each kernel is done once before a fault starts, as it always is with `fault`.
  bool rehearse = false;
  /// Tells the time for the schedule of the load.
  std::function<Seconds()> clock = [] {
    return Seconds{std::chrono::steady_clock::now().time_since_epoch()};
  };

  uint64_t seedOf(uint64_t iteration) const { return holdSeed ? seed : seed + iteration; }
};

}  // namespace burnin::sdc
