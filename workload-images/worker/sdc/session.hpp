#pragma once

#include <atomic>
#include <mutex>

#include "machine/system/stop.hpp"
#include "workload-images/worker/sdc/options.hpp"
#include "workload-images/worker/sdc/record.hpp"
#include "workload-images/worker/sdc/runner.hpp"

namespace burnin::sdc {

/// What the devices' threads share with the one that watches them. Each of them owns it in part, so that
/// a hung device can be left behind.
///
/// All devices are prepared before any works. What a stage throws becomes the device's `trouble`.
class Session {
 public:
  Session(Options options, Devices devices);

  size_t size() const { return slots_.size(); }

  void prepare(size_t device);
  /// Once, before any works.
  void begin();
  void work(size_t device);
  /// After all have worked: goes on to the last case that another device got wrong. Only then does it show
  /// whether that error is one device's or the software's.
  void catchUp(size_t device);
  /// Finds where an outvoted device differs, by doing the work again on it and on one of the majority.
  /// No device may be working.
  std::optional<Corruption> explain(const Ruling& outvoted);

  /// Lets each device finish the pass that it is in.
  void cancel() { cancelled_ = true; }
  /// Takes no more outcomes, and rules on all that it has.
  void close();
  void setTrouble(size_t device, const Inconclusive& trouble);

  /// Grows for as long as the device gets on.
  uint64_t heartbeats(size_t device) const { return slots_[device].heartbeats; }
  bool hasTrouble() const;
  bool blamesADevice() const;
  Record record() const;

 private:
  struct Slot {
    std::unique_ptr<Device> unprepared;
    std::unique_ptr<Rig> rig;
    std::optional<Runner> runner;
    std::atomic<uint64_t> heartbeats;
  };

  /// A device's next case, and whether a wrong result of another device waits for it.
  std::pair<Case, bool> nextCaseOf(size_t device);
  void runUntilTheEnd(size_t device);
  void rehearse(size_t device, Runner& runner);
  /// Each makes one pass, and returns false once the session is closed.
  bool runNextCase(size_t device, Runner& runner, const Case& at, const Turn& turn);
  bool heat(size_t device, Runner& runner, const Case& at, const Turn& turn);
  /// For callers that hold the mutex.
  DeviceComparison& comparisonOf(size_t device) { return comparisons_.at(record_.devices[device].platform); }
  Seconds elapsed() const { return options_.clock() - start_; }
  void catchingTrouble(size_t device, const std::function<void()>& stage);

  const Options options_;
  std::vector<Slot> slots_;
  Seconds start_{};
  std::atomic<bool> cancelled_;
  std::atomic<uint64_t> furthestIteration_;

  mutable std::mutex mutex_;
  bool closed_ = false;
  Record record_;
  std::map<std::string, DeviceComparison> comparisons_;
};

}  // namespace burnin::sdc
