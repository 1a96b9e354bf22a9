#include "workload-images/worker/sdc/model/load.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace burnin::sdc {
namespace {

// A heat sink takes about a minute to warm through.
constexpr Seconds kLongestCycle{120};
// Of a cycle. All kernels take turns before and after.
constexpr double kHeatStart = 0.25;
constexpr double kHeatEnd = 0.85;

// Each is kept for kRhythm, which it divides.
constexpr std::array kPeriods{Seconds{0.1}, Seconds{0.5}, Seconds{2.5}};
constexpr Seconds kRhythm{5};

/// How far `elapsed` is into a period, from 0 to 1.
double phaseOf(Seconds elapsed, Seconds period) { return std::fmod(elapsed / period, 1); }

Turn pulseAt(Seconds elapsed) {
  const auto period = kPeriods.at(static_cast<size_t>(elapsed / kRhythm) % kPeriods.size());
  const double phase = phaseOf(elapsed, period);
  // Work begun at the very end of a pulse would spill into the pause.
  if (phase < 0.4) return {{}, std::min(period * (0.5 - phase), kSteadySlice), true};
  return {period * (1 - phase), std::min(period / 2, kSteadySlice), true};
}

}  // namespace

Turn turnAt(Load load, Seconds duration, Seconds elapsed) {
  const auto cycle = std::min(duration, kLongestCycle);
  const double phase = phaseOf(elapsed, cycle);
  const bool pulses = load == Load::Pulsed || (load == Load::Mixed && phase >= kHeatEnd);
  auto turn = pulses ? pulseAt(elapsed) : Turn{};
  if (phase >= kHeatStart && phase < kHeatEnd) turn.heatPhase = static_cast<size_t>(elapsed / cycle);
  return turn;
}

}  // namespace burnin::sdc
