#include "workload-images/worker/sdc/sdc.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <limits>
#include <mutex>
#include <thread>

#include "core/formats/lines.hpp"
#include "workload-images/worker/bundle.hpp"
#include "workload-images/worker/report.hpp"
#include "workload-images/worker/sdc/faults.hpp"
#include "workload-images/worker/sdc/tally.hpp"
#include "workload-images/worker/system/shared_library.hpp"

namespace burnin::worker {
namespace {

// However short the run: an injected fault strikes the second product.
constexpr uint64_t kLeastProducts = 2;
// Other bad devices get a moment to show. Any longer, and a suspended campaign could lose the failure.
constexpr Duration kAfterFailure = std::chrono::seconds{2};

/// Drives one device. Its thread shares ownership, so that a hung device can be left behind.
class DeviceRun {
 public:
  explicit DeviceRun(std::unique_ptr<Device> device)
      : device_(std::move(device)), tally_{.device = device_->name()} {}

  void work(const SdcOptions& options, Clock::time_point end) {
    try {
      multiplyUntil(options, end);
    } catch (const std::exception& error) {
      const std::scoped_lock lock(mutex_);
      tally_.error = error.what();
    }
    finished_ = true;
  }

  void cancel() { cancelled_ = true; }
  bool finished() const { return finished_; }

  DeviceTally tally() const {
    const std::scoped_lock lock(mutex_);
    return tally_;
  }

 private:
  void multiplyUntil(const SdcOptions& options, Clock::time_point end) {
    device_->attach();
    KnownProduct known(options.order, options.seed);
    std::vector<double> product(options.order * options.order);
    for (uint64_t done = 0; !cancelled_ && (done < kLeastProducts || Clock::now() < end); ++done) {
      const uint64_t seed = options.seed + done;
      known.draw(seed);
      // A write that is lost must not leave a plausible value behind.
      std::ranges::fill(product, std::numeric_limits<double>::quiet_NaN());
      device_->multiply(options.order, known.a(), known.b(), product);
      record(seed, known.check(product));
    }
  }

  void record(uint64_t seed, const std::optional<Mismatch>& mismatch) {
    const std::scoped_lock lock(mutex_);
    ++tally_.products;
    if (mismatch && tally_.wrongProducts++ == 0) tally_.firstWrong = WrongProduct{seed, *mismatch};
  }

  std::unique_ptr<Device> device_;
  mutable std::mutex mutex_;
  DeviceTally tally_;
  std::atomic<bool> cancelled_;
  std::atomic<bool> finished_;
};

using DeviceRuns = std::vector<std::shared_ptr<DeviceRun>>;

DeviceRuns startAll(const SdcOptions& options, Devices devices) {
  const auto end = Clock::now() + options.duration;
  DeviceRuns runs;
  for (auto& device : devices) {
    runs.push_back(std::make_shared<DeviceRun>(std::move(device)));
    std::thread(&DeviceRun::work, runs.back(), options, end).detach();
  }
  return runs;
}

std::string describe(const DeviceTally& tally, uint64_t seed) {
  return fmt::format("{}: {} products with consecutive seeds from {}, {} wrong", tally.device, tally.products,
                     seed, tally.wrongProducts);
}

ResultDocument judge(const SdcOptions& options, const SdcTally& tally) {
  auto document = judgeSdc(tally);
  document.parameters = {{"backend", options.backend},
                         {"seed", std::to_string(options.seed)},
                         {"order", std::to_string(options.order)}};
  if (tally.faultInjected) document.parameters["inject"] = options.fault;
  if (document.verdict != Verdict::Passed) {
    LogTail log;
    for (const auto& device : tally.devices) log.add(describe(device, options.seed));
    document.log = log.text();
  }
  return document;
}

Devices openModule(const std::filesystem::path& module) {
  Devices devices;
  try {
    SharedLibrary(module).function<OpenDevices>(kOpenDevicesSymbol)(devices);
  } catch (const std::exception& error) {
    throw Inconclusive("BackendUnavailable",
                       fmt::format("{} cannot start: {}", module.string(), error.what()));
  }
  return devices;
}

}  // namespace

Devices openBackend(const std::string& backend) {
  const auto file = fmt::format("libburnin-sdc-{}.so", backend);
  // The worker image keeps the modules outside the bundle, since they need that image's libraries.
  for (const auto& folder : {bundleRoot() / "lib", std::filesystem::path{"/usr/lib/burnin"}}) {
    if (std::filesystem::exists(folder / file)) return openModule(folder / file);
  }
  throw Inconclusive(
      "BackendUnavailable",
      backend == "cuda"
          ? "this worker has no CUDA back end, so no GPU was tested; `backend: cpu` tests the CPUs"
          : fmt::format("{} is missing; the worker image has it", file));
}

ResultDocument runSdc(const SdcOptions& options, Devices devices, const Stop& stop,
                      const std::function<void(const ResultDocument&)>& onFailure) {
  printLine(fmt::format("sdc: {} {} devices for {}, seed {}", devices.size(), options.backend,
                        formatDuration(options.duration), options.seed));
  SdcTally tally{.order = options.order, .faultInjected = !options.fault.empty()};
  if (tally.faultInjected && !devices.empty()) {
    auto& victim = devices[options.seed % devices.size()];
    victim = withFault(std::move(victim), options.fault, options.seed);
  }

  const auto start = Clock::now();
  const auto runs = startAll(options, std::move(devices));
  ResultDocument document;
  std::optional<Clock::time_point> failedAt;
  for (bool finished = false; !finished && !tally.endedEarly;) {
    std::this_thread::sleep_for(kTick);
    finished = std::ranges::all_of(runs, &DeviceRun::finished);
    if (!finished) tally.endedEarly = stop.cause();
    tally.seconds = secondsSince(start);
    tally.devices.clear();
    for (const auto& run : runs) tally.devices.push_back(run->tally());

    document = judge(options, tally);
    if (!failedAt && document.verdict == Verdict::Failed) {
      failedAt = Clock::now();
      if (onFailure) onFailure(document);
    }
    finished = finished || (failedAt && Clock::now() - *failedAt > kAfterFailure);
  }
  for (const auto& run : runs) run->cancel();
  for (const auto& device : tally.devices) printLine(describe(device, options.seed));
  return document;
}

}  // namespace burnin::worker
