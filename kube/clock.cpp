#include "kube/clock.hpp"

#include <condition_variable>
#include <mutex>
#include <random>
#include <utility>

namespace burnin::kube {

Time now() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

bool sleepFor(Duration duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock{mutex};
  std::condition_variable_any{}.wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

Duration jittered(Duration duration) {
  thread_local std::minstd_rand random{std::random_device{}()};
  return duration + Duration{std::uniform_int_distribution<Duration::rep>{0, duration.count() / 4}(random)};
}

Duration Backoff::next() { return jittered(std::exchange(next_, std::min(next_ * 2, longest_))); }

}  // namespace burnin::kube
