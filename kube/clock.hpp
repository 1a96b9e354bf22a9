#pragma once

#include <stop_token>

#include "core/api/time.hpp"

namespace burnin::kube {

using SteadyClock = std::chrono::steady_clock;

Time now();

/// False if it was stopped first.
bool sleepFor(Duration duration, const std::stop_token& stop);

/// Between `duration` and a quarter more, so that clients do not move in step.
Duration jittered(Duration duration);

class Backoff {
 public:
  Backoff(Duration first, Duration longest) : first_(first), longest_(longest), next_(first) {}

  Duration next();
  void reset() { next_ = first_; }

 private:
  Duration first_;
  Duration longest_;
  Duration next_;
};

}  // namespace burnin::kube
