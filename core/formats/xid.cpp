#include "core/formats/xid.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>

namespace burnin {

XidClass classOfXid(uint64_t code) {
  const auto among = [code](std::initializer_list<uint64_t> codes) {
    return std::ranges::find(codes, code) != codes.end();
  };
  if (among({11, 13, 25, 31, 32, 69, 80})) return XidClass::Application;
  if (among({8, 39, 40, 41, 68, 70, 71, 72, 75, 76, 77})) return XidClass::Investigate;
  if (code == 94) return XidClass::ContainedMemory;
  if (among({37, 38, 43, 44, 63, 66, 67, 92, 93, 121, 137})) return XidClass::Ignore;
  if (among({45, 154, 171, 172})) return XidClass::Consequence;
  if (among({48, 64, 95, 140})) return XidClass::Memory;
  if (among({46, 62, 109, 110, 119, 120, 136, 143, 155, 156, 158, 167, 169, 173})) return XidClass::Reset;
  if (code == 74 || (code >= 144 && code <= 150)) return XidClass::Nvlink;
  if (code == 79) return XidClass::OffTheBus;
  if (code == 54) return XidClass::PowerCable;
  return XidClass::Unknown;
}

std::string_view meaningOf(XidClass kind) {
  switch (kind) {
    case XidClass::Application:
      return "a fault that is usually the application's";
    case XidClass::Investigate:
      return "an engine fault that a restart of the application clears";
    case XidClass::ContainedMemory:
      return "a memory error that was contained";
    case XidClass::Ignore:
      return "an event that needs no action";
    case XidClass::Consequence:
      return "the consequence of another event";
    case XidClass::Memory:
      return "a memory error that needs a reset";
    case XidClass::Reset:
      return "a fault for which NVIDIA advises a reset";
    case XidClass::Nvlink:
      return "an NVLink error";
    case XidClass::OffTheBus:
      return "the GPU fell off the bus";
    case XidClass::PowerCable:
      return "auxiliary power is not connected";
    case XidClass::Unknown:
      break;
  }
  return "a code that is not classified";
}

bool xidBlamesHardware(uint64_t code) {
  switch (classOfXid(code)) {
    case XidClass::Memory:
    case XidClass::OffTheBus:
    case XidClass::PowerCable:
      return true;
    case XidClass::Reset:
      // NVIDIA's device plugin takes 109 for an application's error.
      return code != 109;
    case XidClass::Nvlink:
      // 144 to 150 cover harmless events too, and the code does not say which it was.
      return code == 74;
    default:
      return false;
  }
}

RecoveryAction recoveryActionOf(uint64_t code) {
  using enum RecoveryAction;
  // 4 drains the GPU before its reset, 6 resets its bus, and 7 reboots the whole system.
  constexpr std::array kActions{None, Reset, Reboot, DrainPeers, Reset, RecoverImex, Reset, Reboot};
  return code < kActions.size() ? kActions.at(code) : Unknown;
}

std::string_view meaningOf(RecoveryAction action) {
  switch (action) {
    case RecoveryAction::None:
      return "the driver asks for no recovery";
    case RecoveryAction::DrainPeers:
      return "the driver asks for traffic between GPUs to be drained";
    case RecoveryAction::RecoverImex:
      return "the driver asks for its IMEX domain to be recovered";
    case RecoveryAction::Reset:
      return "the driver asks for a reset of the GPU";
    case RecoveryAction::Reboot:
      return "the driver asks for a reboot of the node";
    case RecoveryAction::Unknown:
      break;
  }
  return "the driver asks for a recovery action that is not classified";
}

}  // namespace burnin
