#pragma once

#include <future>
#include <thread>

#include "machine/system/stop.hpp"

namespace burnin {

/// Runs `work` on a thread that nobody has to wait for, since a driver may never return. The work must
/// own all that it uses.
template <typename Work>
auto startDetached(Work work) {
  std::packaged_task<decltype(work())()> task(std::move(work));
  auto result = task.get_future();
  std::thread(std::move(task)).detach();
  return result;
}

/// What `work` returns or throws. Throws `hung` if that takes longer than `patience`, and obeys `stop`.
template <typename Work>
auto awaitDetached(Work work, const Stop& stop, Duration patience, const Inconclusive& hung) {
  auto result = startDetached(std::move(work));
  const auto deadline = Clock::now() + patience;
  while (result.wait_for(kTick) != std::future_status::ready) {
    stop.throwIfDue();
    if (Clock::now() > deadline) throw Inconclusive(hung);
  }
  return result.get();
}

}  // namespace burnin
