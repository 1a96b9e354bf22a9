#include "workload-images/worker/gpu/gpus.hpp"

#include <fmt/core.h>

#include <future>
#include <thread>
#include <utility>

namespace burnin::worker {

std::vector<Gpu> requireGpus(int wanted, const GpuSource& source, const Stop& stop) {
  std::packaged_task<std::vector<Gpu>()> query(source);
  auto answer = query.get_future();
  std::thread(std::move(query)).detach();
  while (answer.wait_for(kTick) != std::future_status::ready) stop.throwIfDue();

  auto gpus = answer.get();
  if (std::cmp_less(gpus.size(), wanted)) {
    throw Inconclusive("GpusMissing",
                       fmt::format("NVML shows {} of the {} GPUs expected", gpus.size(), wanted));
  }
  return gpus;
}

}  // namespace burnin::worker
