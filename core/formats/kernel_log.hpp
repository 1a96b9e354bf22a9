#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/log_status.hpp"

namespace burnin {

struct LoggedXid {
  uint64_t code = 0;
  /// As printed, without "PCI:".
  std::string pci;
  /// From an NVSwitch, whose codes are its own.
  bool sxid = false;
  /// The driver says that the GPU fell off the bus, without printing Xid 79.
  bool implied = false;

  bool operator==(const LoggedXid&) const = default;
};

/// The like events of one device.
struct XidFinding {
  LoggedXid event;
  /// Whether they are proof of faulty hardware.
  bool hardware = false;
  std::string_view meaning;
  uint64_t count = 1;
};

struct KernelReport {
  static constexpr size_t kMaxEvents = 2000;
  /// For hardware faults, and as many again for the rest.
  static constexpr size_t kMaxFindings = 500;

  /// Failed if any event blames the hardware. A kernel log has no end, so Passed speaks only for its lines.
  LogStatus status = LogStatus::Incomplete;
  /// The first kMaxEvents of `eventCount`.
  std::vector<LoggedXid> events;
  uint64_t eventCount = 0;
  /// Hardware faults come first.
  std::vector<XidFinding> findings;
  /// Why the status is not Passed, for a person.
  std::string problem;
};

/// Reads NVIDIA's Xid and SXid events from dmesg, the journal or syslog, in bounded memory.
class KernelLogReader {
 public:
  void read(std::string_view line);

  /// Whether any line so far was the kernel's.
  bool recognises() const { return sawKernel_ || sawDriver_; }
  /// Whether any was an event, a piece of one, or told of a device that did not start.
  bool sawEvent() const { return report_.eventCount > 0 || sawBrokenEvent_ || !doubt_.empty(); }
  /// What the lines so far amount to.
  KernelReport report() const;

 private:
  void readEvent(std::string_view text, bool sxid);
  void readDriverMessage(std::string_view text);
  void readRecoveryAction(const LoggedXid& event, std::string_view text);
  void add(const XidFinding& finding);
  void noteDoubt(std::string_view what, std::string_view text);

  KernelReport report_;
  std::vector<XidFinding> warnings_;
  /// The first thing that keeps the log from passing, though it proves no fault of the hardware.
  std::string doubt_;
  /// The GPU that a message of three lines began with, and how many of them are still to come.
  std::string subject_;
  int linesDue_ = 0;
  bool sawKernel_ = false;
  bool sawDriver_ = false;
  bool sawBrokenEvent_ = false;
};

}  // namespace burnin
