#pragma once

#include <chrono>
#include <optional>

namespace burnin::sdc {

using Seconds = std::chrono::duration<double>;

enum class Load { Mixed, Steady, Pulsed };

inline constexpr Seconds kSteadySlice{0.25};

/// When a device works next, and for how long.
struct Turn {
  Seconds wait{};
  Seconds slice = kSteadySlice;
  bool pulsed = false;
  /// Set while the hottest product is repeated: the number of that phase, from 0.
  std::optional<size_t> heatPhase;
};

/// It follows from the time alone, so that all devices start and stop their pulses together.
Turn turnAt(Load load, Seconds duration, Seconds elapsed);

}  // namespace burnin::sdc
