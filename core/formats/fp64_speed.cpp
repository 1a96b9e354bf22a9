#include "core/formats/fp64_speed.hpp"

#include <algorithm>

#include "core/formats/lines.hpp"

namespace burnin {
namespace {

/// How many times faster its FP32 cores are.
int fp64RatioOf(const GpuModel& gpu) {
  constexpr int kSlow = 64;
  const auto words = wordsOf(gpu.name);
  // These are Hoppers whose FP64 units are mostly turned off.
  const auto isCutDown = [](std::string_view word) {
    const auto model = word.substr(0, word.find('-'));
    return model == "H800" || model == "H20";
  };
  if (std::ranges::any_of(words, isCutDown)) return kSlow;
  if (gpu.capability == 80 || gpu.capability == 90) return 1;
  if (gpu.capability == 60 || gpu.capability == 70 || gpu.capability == 100) return 2;
  return gpu.capability == 75 ? 32 : kSlow;
}

}  // namespace

double fp64GflopsOf(const GpuModel& gpu) {
  return 2.0 * gpu.fp32Cores * gpu.maxClockMhz / 1000 / fp64RatioOf(gpu);
}

}  // namespace burnin
