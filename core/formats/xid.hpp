#pragma once

#include <cstdint>
#include <string_view>

namespace burnin {

/// The groups of NVIDIA's Xid catalog, by the action that it asks for.
enum class XidClass {
  Application,
  /// The application restarts, but the cause may lie deeper.
  Investigate,
  ContainedMemory,
  Ignore,
  /// Follows another Xid, or says more about it.
  Consequence,
  Memory,
  Reset,
  Nvlink,
  OffTheBus,
  PowerCable,
  Unknown,
};

XidClass classOfXid(uint64_t code);

/// For people: "the GPU fell off the bus".
std::string_view meaningOf(XidClass kind);

/// Whether this code alone is proof of faulty hardware.
bool xidBlamesHardware(uint64_t code);

/// What the driver asks for after a fault, the mildest first.
enum class RecoveryAction { None, DrainPeers, RecoverImex, Unknown, Reset, Reboot };

/// Of the number that NVML gives, and that Xid 154 prints.
RecoveryAction recoveryActionOf(uint64_t code);

/// For people: "the driver asks for a reset of the GPU".
std::string_view meaningOf(RecoveryAction action);

}  // namespace burnin
