#pragma once

#include "machine/system/inconclusive.hpp"
#include "workload-images/worker/sdc/device_comparison.hpp"

namespace burnin::sdc {

/// A rate over many passes.
struct Pace {
  double amount = 0;
  Seconds time{};
  size_t passes = 0;
};

/// What one device has done so far.
struct DeviceRecord {
  DeviceInfo info;
  std::string platform;
  Kernels kernels;
  /// Those that its library has no algorithm for. They are not among `kernels`.
  std::vector<std::string> refusedKernels;
  /// By kernel, why its first launch failed.
  std::map<size_t, std::string> refusedLaunches;
  double memoryPercent = 0;

  /// The case that it is at, or would do next.
  Case next;
  /// The earlier case that it is repeating for heat, if it is.
  std::optional<Case> heating;
  /// The time for which its power was read, and how much of that it spent near its limit.
  Seconds metered{}, atFullPower{};
  uint64_t products = 0;
  uint64_t wrongProducts = 0;
  /// By measurement and path.
  std::map<std::pair<std::string, std::string>, Pace> paces;
  /// The fewest SMs that a probe has reached.
  std::optional<size_t> unitsReached;
  /// Why it stopped working, if it did.
  std::optional<Inconclusive> trouble;

  /// Takes the outcome of `next`, and moves on. Only `timed` passes count toward its pace.
  void add(const Outcome& outcome, bool timed);
  void countProducts(const Outcome& outcome);
  /// `share` was read after the device had worked for `busy` and rested for `idle`.
  void addPower(std::optional<double> share, Seconds busy, Seconds idle);
};

/// All that a verdict is made from.
struct Record {
  std::vector<DeviceRecord> devices;
  std::vector<Ruling> rulings;
  /// Each platform's.
  std::map<std::string, std::map<uint64_t, Word>> fingerprints;
  Seconds elapsed{};
  std::optional<Inconclusive> endedEarly;
};

}  // namespace burnin::sdc
