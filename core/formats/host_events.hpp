#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/formats/kernel_log.hpp"

namespace burnin {

/// Trouble with hardware other than NVIDIA's, as the kernel logs it.
struct HostEvent {
  enum class Kind { UncorrectedMachineCheck, MachineCheck, Adapter, Disk };

  Kind kind = Kind::MachineCheck;
  /// An adapter's PCI address or a disk's name; empty for a machine check.
  std::string device;

  auto operator<=>(const HostEvent&) const = default;
};

std::optional<HostEvent> hostEventIn(std::string_view line);

/// What a stretch of the kernel's log tells of the hardware, in bounded memory.
struct KernelEvents {
  static constexpr size_t kMaxHostEvents = 256;

  KernelLogReader nvidia;
  /// The first line of each, without its level and time.
  std::map<HostEvent, std::string> host;

  void read(std::string_view lines);
};

/// Tells what is new in each copy of the kernel's ring buffer. It needs no clock, since lines may have no
/// time.
class KernelLogCursor {
 public:
  std::string_view advance(std::string_view log);

 private:
  std::string lastLine_;
};

}  // namespace burnin
