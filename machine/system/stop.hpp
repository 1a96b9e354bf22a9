#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "core/api/duration.hpp"
#include "machine/system/inconclusive.hpp"

namespace burnin {

using Clock = std::chrono::steady_clock;

/// How often a waiting worker looks at its Stop.
inline constexpr Duration kTick{50};

inline double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Makes SIGTERM, SIGINT and SIGHUP trip every Stop. Process 1 would otherwise ignore them.
void stopOnSignals();

/// Says when a test must end early: after a signal, or at its timeout.
class Stop {
 public:
  explicit Stop(std::optional<Duration> timeout = {}) : timeout_(timeout) {}

  using Cause = std::function<std::optional<Inconclusive>()>;

  /// The timeout counts from the first call.
  void startClock() { started_ = started_.value_or(Clock::now()); }

  /// Adds one more reason to stop. Whichever thread calls cause() calls it.
  void alsoFor(Cause other) { other_ = std::move(other); }

  /// Interrupted, TimedOut, the added reason, or nothing while the test may go on.
  std::optional<Inconclusive> cause() const;
  void throwIfDue() const;

 private:
  std::optional<Duration> timeout_;
  std::optional<Clock::time_point> started_;
  Cause other_;
};

}  // namespace burnin
