#include "machine/system/stop.hpp"

#include <fmt/core.h>

#include <atomic>
#include <csignal>
#include <cstring>

#include "core/api/reasons.hpp"

namespace burnin {
namespace {

std::atomic<int> receivedSignal;

}  // namespace

void stopOnSignals() {
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) {
    std::signal(signal, [](int received) { receivedSignal = received; });
  }
  // With nobody reading the log, the termination message must still be written.
  std::signal(SIGPIPE, SIG_IGN);
}

std::optional<Inconclusive> Stop::cause() const {
  if (const int signal = receivedSignal; signal != 0) {
    return Inconclusive(reasons::kInterrupted, fmt::format("ended early by SIG{}", sigabbrev_np(signal)));
  }
  if (timeout_ && started_ && Clock::now() - *started_ >= *timeout_) {
    return Inconclusive(reasons::kTimedOut, fmt::format("not finished after {}", formatDuration(*timeout_)));
  }
  return other_ ? other_() : std::nullopt;
}

void Stop::throwIfDue() const {
  if (auto due = cause()) throw std::move(*due);
}

}  // namespace burnin
