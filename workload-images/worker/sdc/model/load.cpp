#include "workload-images/worker/sdc/model/load.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace burnin::sdc {
namespace {

constexpr Seconds kLongestCycle{60};
constexpr double kSteadyShare = 0.75;

// Each is kept for kRhythm, which it divides.
constexpr std::array kPeriods{Seconds{0.1}, Seconds{0.5}, Seconds{2.5}};
constexpr Seconds kRhythm{5};

/// How far `elapsed` is into a period, from 0 to 1.
double phaseOf(Seconds elapsed, Seconds period) { return std::fmod(elapsed / period, 1); }

}  // namespace

Turn turnAt(Load load, Seconds duration, Seconds elapsed) {
  const bool steadyNow = phaseOf(elapsed, std::min(duration, kLongestCycle)) < kSteadyShare;
  if (load == Load::Steady || (load == Load::Mixed && steadyNow)) return {};

  const auto period = kPeriods.at(static_cast<size_t>(elapsed / kRhythm) % kPeriods.size());
  const double phase = phaseOf(elapsed, period);
  // Work begun at the very end of a pulse would spill into the pause.
  if (phase < 0.4) return {{}, std::min(period * (0.5 - phase), kSteadySlice), true};
  return {period * (1 - phase), std::min(period / 2, kSteadySlice), true};
}

}  // namespace burnin::sdc
