#include "workload-images/worker/health/watch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <thread>
#include <utility>

#include "core/api/reasons.hpp"
#include "core/api/text.hpp"
#include "machine/gpu/matrix.hpp"
#include "workload-images/worker/health/merge.hpp"
#include "workload-images/worker/health/rules.hpp"
#include "workload-images/worker/report.hpp"

namespace burnin::worker {
namespace {

using namespace std::chrono_literals;

constexpr Duration kPoll = 5ms;
// For the last reading of a test that has to end. The operator waits 10 seconds past a timeout.
constexpr Duration kLastLook = 4s;
constexpr Duration kLeastLook = 250ms;

}  // namespace

/// What the samplers write to. They share it, since they may outlive the Watch.
class Watch::Record {
 public:
  explicit Record(WatchOptions options) : options_(std::move(options)) {
    history_.expectedGpus = options_.devices.value_or(0);
  }

  void readSysfs(bool thorough) {
    const auto ports = readPorts(options_.sysfs, thorough);
    update([&] { history_.add(ports); });
    if (!thorough) return;
    readErrorCounters();
    if (options_.kernelLog) readLog();
    if (options_.devices == 0) return;
    auto lost = gpusOffTheBus(options_.sysfs);
    auto slots = readSlots(options_.sysfs);
    update([&] {
      history_.offTheBus = std::move(lost);
      history_.slots = std::move(slots);
    });
  }

  void readGpus(bool thorough) {
    try {
      if (!std::exchange(triedToOpen_, true)) open();
      const auto gpus = probe();
      for (size_t i = 0; i < gpuCount_; ++i) {
        const auto reading = gpus->read(i, thorough);
        update([&] { history_.gpus[i].add(reading); });
      }
    } catch (const std::exception& error) {
      update([&] { history_.nvmlError = error.what(); });
    }
    // Only now, because GPUs are compared with each other.
    review();
  }

  void readXids() {
    const auto gpus = probe();
    const auto xids = gpus ? gpus->takeXids() : std::vector<XidEvent>{};
    if (xids.empty()) return;
    update([&] {
      for (const auto& [gpu, code] : xids) ++history_.gpus.at(gpu).xids[code];
    });
    review();
  }

  /// Logs each new failure, and keeps it safe from a crash.
  void review() {
    const std::scoped_lock lock(mutex_);
    // Once closed, nothing may be printed: the document has to be the last line.
    if (closed_ || !begun_) return;
    const auto report = judgeHealth(history_);
    Failures failures;
    for (const auto& finding : report.findings) {
      if (finding.severity == Severity::Fail)
        failures.try_emplace({finding.device, finding.reason}, finding.message);
    }
    if (std::ranges::equal(failures, failures_, {}, &Failures::value_type::first,
                           &Failures::value_type::first))
      return;
    worker::reportOnCrash(withHealth(onCrash_, report));
    for (const auto& [key, message] : failures) {
      const auto& [device, reason] = key;
      if (reason == reasons::kGpuLost || reason == reasons::kResetRequired) {
        useless_ = Inconclusive(reasons::kInterrupted, "ended early, as a GPU is unusable");
      }
      if (!failures_.contains(key)) printLine(fmt::format("health: {} on {}: {}", reason, device, message));
    }
    failures_ = std::move(failures);
  }

  void begin(bool nvmlStuck) {
    update([&] {
      begun_ = true;
      if (nvmlStuck) useless_ = nvmlHung();
      if (history_.nvmlError) printLine("health: no GPU is watched: " + *history_.nvmlError);
      if (history_.gpus.empty() && history_.ports.empty()) return;
      printLine(fmt::format("health: watching GPUs: {}, ports: {}{}", history_.gpus.size(),
                            history_.ports.size(),
                            hearsXids_ ? "" : "; the driver does not report every GPU's Xids"));
    });
    review();
  }

  void noteLinks(std::string links) {
    update([&] { history_.links = std::move(links); });
  }

  void close(bool nvmlStuck, bool sysfsStuck) {
    update([&] {
      history_.nvmlHung |= nvmlStuck;
      history_.sysfsHung |= sysfsStuck;
      closed_ = true;
    });
  }

  void reportOnCrash(const ResultDocument& document) {
    const std::scoped_lock lock(mutex_);
    onCrash_ = document;
    worker::reportOnCrash(withHealth(onCrash_, judgeHealth(history_)));
  }

  HealthReport report() const {
    const std::scoped_lock lock(mutex_);
    return judgeHealth(history_);
  }

  NodeHistory history() const {
    const std::scoped_lock lock(mutex_);
    return history_;
  }

  std::optional<Inconclusive> useless() const {
    const std::scoped_lock lock(mutex_);
    return useless_;
  }

 private:
  /// Messages, by device and reason.
  using Failures = std::map<std::pair<std::string, std::string>, std::string>;

  template <typename Change>
  void update(const Change& change) {
    const std::scoped_lock lock(mutex_);
    change();
    history_.seconds = secondsSince(started_);
  }

  void readErrorCounters() {
    // Found only once, so that a port is still read after its card has gone.
    if (!pcieCounters_) pcieCounters_ = findPcieCounters(options_.sysfs);
    for (const auto& entry : *pcieCounters_) {
      const auto counts = readPcieErrors(entry.second);
      update([&] {
        auto& link = history_.pcie[entry.first];
        link.endpoints = entry.second.endpoints;
        link.errors.add(counts);
      });
    }
    const auto memory = readMemoryErrors(options_.sysfs);
    update([&] {
      for (const auto& [place, errors] : memory) {
        history_.memory[place].label = errors.label;
        history_.memory[place].errors.add(errors.counts);
      }
    });
  }

  void readLog() {
    try {
      const auto log = options_.kernelLog();
      auto& events = logCursor_ ? history_.newLog : history_.earlierLog;
      if (!logCursor_) logCursor_.emplace();
      update([&] { events.read(logCursor_->advance(log)); });
    } catch (const std::exception& error) {
      update([&] { history_.kernelLogError = error.what(); });
    }
  }

  void open() {
    std::shared_ptr<GpuProbe> gpus = options_.openGpus();
    const auto identities = gpus->identities();
    gpuCount_ = identities.size();
    update([&] {
      for (const auto& identity : identities) history_.gpus.push_back({.identity = identity});
      hearsXids_ = gpus->hearsXids();
      probe_ = std::move(gpus);
    });
  }

  std::shared_ptr<GpuProbe> probe() const {
    const std::scoped_lock lock(mutex_);
    return probe_;
  }

  const WatchOptions options_;
  const Clock::time_point started_ = Clock::now();
  // These two belong to the thread that reads the GPUs.
  bool triedToOpen_ = false;
  size_t gpuCount_ = 0;
  // And these to the one that reads sysfs.
  std::optional<std::map<std::string, PcieCounter>> pcieCounters_;
  std::optional<KernelLogCursor> logCursor_;

  // Never held during a call to a driver.
  mutable std::mutex mutex_;
  std::shared_ptr<GpuProbe> probe_;
  NodeHistory history_;
  ResultDocument onCrash_ = crashDocument();
  Failures failures_;
  std::optional<Inconclusive> useless_;
  bool hearsXids_ = true;
  bool begun_ = false;
  bool closed_ = false;
};

Watch::Watch(const WatchOptions& options, const Stop& stop)
    : patience_(options.patience),
      record_(std::make_shared<Record>(options)),
      sysfs_(options.period, [record = record_](bool thorough) {
        record->readSysfs(thorough);
        record->review();
      }) {
  if (options.devices != 0) {
    nvml_.emplace_back(options.period, [record = record_](bool thorough) { record->readGpus(thorough); });
    // Often, so that an Xid is on record before it brings the worker down.
    nvml_.emplace_back(std::min(options.period, kTick), [record = record_](bool) { record->readXids(); });
  }
  awaitReadings(1, stop);
  record_->begin(!nvml_.empty() && nvml_.front().stuck(patience_));
  // nvidia-smi would only fail or hang where NVML has.
  if (record_->useless() || report().gpus.empty()) return;
  if (const auto matrix = readNodeMatrix(stop, std::min(patience_, kMatrixPatience)); matrix.topology) {
    record_->noteLinks(head(countGpuLinks(*matrix.topology), kMaxTraitBytes));
  }
  record_->reportOnCrash(crashDocument());
}

Watch::~Watch() { record_->close(false, false); }

void Watch::guard(Stop& stop) const {
  stop.alsoFor([record = record_] { return record->useless(); });
}

void Watch::reportOnCrash(const ResultDocument& document) { record_->reportOnCrash(document); }

void Watch::awaitReadings(uint64_t count, const Stop& stop) const {
  const auto done = [&](const Sampler& sampler) {
    return sampler.readings() >= count || sampler.stuck(patience_);
  };
  while (!(done(sysfs_) && std::ranges::all_of(nvml_, done)) && !stop.cause()) {
    std::this_thread::sleep_for(kPoll);
  }
}

HealthReport Watch::report() const { return record_->report(); }

NodeHistory Watch::history() const { return record_->history(); }

ResultDocument Watch::conclude(ResultDocument test, const Stop& stop) {
  const auto soon = Clock::now() + kLastLook;
  const auto finish = [&](Sampler& sampler) {
    sampler.finish();
    const auto limit = std::max(soon, Clock::now() + kLeastLook);
    while (!sampler.finished() && !sampler.stuck(patience_)) {
      if (Clock::now() > limit && (test.verdict == Verdict::Failed || stop.cause())) return;
      std::this_thread::sleep_for(kPoll);
    }
  };
  finish(sysfs_);
  // Xids go last, as one may come while the GPUs' last reading hangs.
  for (auto& sampler : nvml_) finish(sampler);
  record_->close(!std::ranges::all_of(nvml_, &Sampler::finished), !sysfs_.finished());
  return withHealth(std::move(test), report());
}

}  // namespace burnin::worker
