#pragma once

#include "core/api/time.hpp"
#include "kube/tally.hpp"

namespace burnin::webhook {

struct Health {
  bool configured = false;
  /// By outcome.
  kube::Tally::Counts attempts;
  /// When the oldest undelivered event was queued; the epoch if there is none.
  Time oldestQueued;
};

}  // namespace burnin::webhook
