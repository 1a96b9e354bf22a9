#include "workload-images/worker/health/health.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "machine/system/detached.hpp"
#include "machine/system/resources.hpp"
#include "workload-images/worker/health/inventory.hpp"

namespace burnin::worker {
namespace {

// Enough for a slowdown to count as sustained.
constexpr uint64_t kReadings = 10;

ResultDocument watchAWhile(const Watch& watch, const Stop& stop) {
  const auto seen = watch.report();
  if (seen.unwatched) return seen.unwatched->document();
  const bool anyDevice = !seen.gpus.empty() || !seen.ports.empty();
  if (anyDevice) watch.awaitReadings(kReadings, stop);
  stop.throwIfDue();
  return {.verdict = Verdict::Passed,
          .message = anyDevice ? fmt::format("no fault found; GPUs: {}, ports: {}", seen.gpus.size(),
                                             seen.ports.size())
                               : "the node runs pods, and has no GPU or RDMA port to check"};
}

std::map<std::string, double> measurementsOf(const HealthReport& report) {
  const auto isActive = [](const DeviceReport& port) { return port.measurements.at("active") > 0; };
  const auto wasRead = [](const DeviceReport& gpu) { return !gpu.measurements.empty(); };
  return {{"gpusChecked", std::ranges::count_if(report.gpus, wasRead)},
          {"portsChecked", report.ports.size()},
          {"portsActive", std::ranges::count_if(report.ports, isActive)},
          {"cpusUsable", usableResources().cpus}};
}

}  // namespace

ResultDocument runHealth(const WatchOptions& options, Stop& stop) {
  stop.startClock();
  Watch watch(options, stop);
  watch.guard(stop);
  Inventory inventory;
  const auto examine = [&] {
    inventory = awaitDetached([sysfs = options.sysfs] { return readMachine(sysfs); }, stop, options.patience,
                              {reasons::kSysfsHung, "a read of the node's inventory did not return"});
    return watchAWhile(watch, stop);
  };
  auto document = watch.conclude(documentOf(examine), stop);
  // GPUs alone would make the node seem to lack all else.
  if (!inventory.empty()) addGpus(inventory, watch.history());
  document.inventory = std::move(inventory);
  document.measurements = measurementsOf(watch.report());
  if (document.verdict == Verdict::Passed && options.devices > 0 &&
      document.measurements["gpusChecked"] == 0) {
    auto unread = nvmlUnavailable("it lists them, but tells nothing of their state").document();
    unread.traits = document.traits;
    unread.inventory = document.inventory;
    return unread;
  }
  return document;
}

}  // namespace burnin::worker
