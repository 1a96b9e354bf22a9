#pragma once

#include <list>

#include "machine/gpu/gpus.hpp"
#include "workload-images/worker/health/judge.hpp"
#include "workload-images/worker/health/sampler.hpp"

namespace burnin::worker {

struct WatchOptions {
  /// The GPUs to expect. With 0, NVML is left alone; with nothing, whatever it shows is watched.
  std::optional<int> devices;
  std::string sysfs = "/sys";
  Duration period = std::chrono::seconds{1};
  /// For one reading.
  Duration patience = kNvmlPatience;
  std::function<std::unique_ptr<GpuProbe>()> openGpus = openNvmlProbe;
  /// Set where the kernel's log is to be read.
  std::function<std::string()> kernelLog;
};

/// Watches this node's GPUs, ports, PCIe links and memory while a test runs. No method waits for ever on a
/// driver.
class Watch {
 public:
  /// Returns after the first reading, or when that is stuck, or when `stop` is due.
  Watch(const WatchOptions& options, const Stop& stop);
  ~Watch();
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

  /// Makes `stop` due once going on is useless: a GPU is lost or needs a reset, or NVML hung from the start.
  void guard(Stop& stop) const;

  /// Like ::reportOnCrash, but with what the watch has seen by the time of the crash.
  void reportOnCrash(const ResultDocument& document);

  /// Returns when there are that many, or as the constructor does.
  void awaitReadings(uint64_t count, const Stop& stop) const;

  /// What has been seen so far.
  HealthReport report() const;
  NodeHistory history() const;

  /// Takes a last reading, and adds all that was seen to the test's document.
  ResultDocument conclude(ResultDocument test, const Stop& stop);

 private:
  class Record;

  Duration patience_;
  std::shared_ptr<Record> record_;
  Sampler sysfs_;
  // Xids have their own, because the faults that they tell of are those that make other calls hang.
  std::list<Sampler> nvml_;
};

}  // namespace burnin::worker
