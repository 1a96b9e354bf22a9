#include <fmt/core.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/formats/xid.hpp"
#include "workload-images/worker/health/rules.hpp"

namespace burnin::worker {
namespace {

constexpr uint64_t kManyCorrected = 100;
constexpr double kReplaysPerMinute = 8;
constexpr uint64_t kSustainedReadings = 10;
constexpr uint64_t kSustainedThermalCapReadings = 60;
// The general slowdown bit also shows for a moment when clocks change.
constexpr uint64_t kPassingReadings = 2;

/// Whether `holds` for more than half of the node's other GPUs of the same model.
template <typename Predicate>
bool mostSiblings(const GpuHistory& gpu, const NodeHistory& node, Predicate holds) {
  int balance = 0;
  for (const auto& other : node.gpus) {
    if (&other != &gpu && other.identity.model == gpu.identity.model) balance += holds(other) ? 1 : -1;
  }
  return balance > 0;
}

void judgeAccess(const GpuHistory& gpu, DeviceFindings& findings) {
  if (gpu.worstAccess == GpuAccess::Lost) {
    findings.fail(reasons::kGpuLost, "the driver has lost the GPU");
  } else if (gpu.worstAccess == GpuAccess::Unpowered) {
    findings.fail(reasons::kPowerCable, "the driver says that a power cable is not attached");
  } else if (gpu.snapshot.recovery == RecoveryAction::Reboot) {
    findings.fail(reasons::kResetRequired, "the driver asks for a reboot of the node");
  } else if (gpu.worstAccess == GpuAccess::ResetRequired || gpu.snapshot.recovery == RecoveryAction::Reset) {
    findings.fail(reasons::kResetRequired, "the driver asks for a reset of the GPU");
  } else if (gpu.access == GpuAccess::Unreadable) {
    findings.warn(reasons::kGpuUnreadable, "NVML answers: " + gpu.error);
  } else if (gpu.snapshot.recovery == RecoveryAction::DrainPeers) {
    findings.warn(reasons::kPeerDrainRequested, "the driver asks for traffic between GPUs to be drained");
  }
}

const char* reasonOfHardwareXid(XidClass kind) {
  switch (kind) {
    case XidClass::OffTheBus:
      return reasons::kGpuLost;
    case XidClass::PowerCable:
      return reasons::kPowerCable;
    case XidClass::Memory:
      return reasons::kMemoryFault;
    case XidClass::Nvlink:
      return reasons::kNvlinkFault;
    default:
      return reasons::kGpuFault;
  }
}

void judgeXids(const GpuHistory& gpu, DeviceFindings& findings) {
  for (const auto& [code, count] : gpu.xids) {
    const auto kind = classOfXid(code);
    if (kind == XidClass::Consequence) continue;
    const bool hardware = xidBlamesHardware(code);
    findings.add(
        hardware ? Severity::Fail : Severity::Warn, hardware ? reasonOfHardwareXid(kind) : reasons::kXidSeen,
        fmt::format("Xid {}{}: {}", code, count > 1 ? fmt::format(", {} times", count) : "", meaningOf(kind)),
        {{"xid", std::to_string(code)}});
  }
}

void judgeMemory(const GpuHistory& gpu, DeviceFindings& findings) {
  if (gpu.newUncorrected() > 0) {
    findings.fail(reasons::kUncorrectedEcc,
                  fmt::format("uncorrected ECC errors during the test: {}", gpu.newUncorrected()));
  }
  if (gpu.snapshot.remapFailed)
    findings.fail(reasons::kRowRemapFailed, "a faulty memory row could not be replaced");
  if (gpu.snapshot.sramThresholdExceeded) {
    findings.fail(reasons::kSramThresholdExceeded, "uncorrected SRAM errors have passed NVIDIA's threshold");
  }
  if (gpu.snapshot.remapPending)
    findings.warn(reasons::kRowRemapPending, "a memory row is replaced at the next reset");
  if (gpu.uncorrected.atStart() > 0 || gpu.lifetimeUncorrected.atStart() > 0) {
    findings.warn(reasons::kEarlierEccErrors,
                  fmt::format("uncorrected ECC errors before the test: {} since the driver loaded, {} in all",
                              gpu.uncorrected.atStart(),
                              std::max(gpu.uncorrected.atStart(), gpu.lifetimeUncorrected.atStart())));
  }
  if (gpu.newCorrected() >= kManyCorrected) {
    findings.warn(reasons::kCorrectedEcc,
                  fmt::format("corrected ECC errors during the test: {}", gpu.newCorrected()));
  }
  if (gpu.snapshot.eccEnabled == false)
    findings.warn(reasons::kEccDisabled, "ECC is off, so memory errors go unseen");
}

void judgePcieWidth(const GpuHistory& gpu, const NodeHistory& node, DeviceFindings& findings) {
  const auto& pcie = gpu.pcie;
  if (!pcie.widestSeen) return;
  const auto width = pcie.settled.value_or(*pcie.widestSeen);
  const auto possible = gpu.snapshot.maxPcieWidth.value_or(0);
  const bool siblingsWider =
      mostSiblings(gpu, node, [&](const GpuHistory& other) { return other.pcie.widestSeen > width; });
  if (pcie.settled < pcie.widestSettled) {
    findings.fail(reasons::kPcieDegraded,
                  fmt::format("the PCIe link fell from x{} to x{} under load", *pcie.widestSettled, width));
  } else if (pcie.settled && width < possible && siblingsWider) {
    findings.fail(
        reasons::kPcieDegraded,
        fmt::format("the PCIe link is x{} of x{} under load, unlike its siblings'", width, possible));
  } else if (width < possible) {
    findings.warn(reasons::kPcieNarrow,
                  fmt::format("the PCIe link is x{} of x{}, which may be {}", width, possible,
                              pcie.settled ? "the slot's design" : "because it is idle"));
  } else if (siblingsWider) {
    findings.warn(reasons::kPcieNarrow,
                  fmt::format("the PCIe slot offers x{}, less than its siblings'", width));
  }
}

void judgePcieReplays(const GpuHistory& gpu, const NodeHistory& node, DeviceFindings& findings) {
  const auto replays = gpu.pcieReplays.total();
  if (static_cast<double>(replays) > kReplaysPerMinute * std::max(1.0, node.seconds / 60)) {
    findings.warn(reasons::kPcieReplays,
                  fmt::format("{} PCIe replays in {:.0f} seconds", replays, node.seconds));
  }
}

bool hasSwitchedLinks(const GpuHistory& gpu) {
  return std::ranges::any_of(gpu.nvlinks, [](const auto& link) { return link.second.toSwitch; });
}

bool lacksItsSiblingsLinks(const GpuHistory& gpu, const NodeHistory& node) {
  if (gpu.nvlinks.empty()) return false;
  const auto up = gpu.nvlinksUp();
  // A card with no bridge has no link up, whatever its siblings have. On a board with switches all have.
  return mostSiblings(gpu, node, [&](const GpuHistory& other) {
    return other.nvlinksUp() > up && (up > 0 || hasSwitchedLinks(other));
  });
}

/// The switch is then the suspect, and it may serve a whole rack.
bool allLostALinkToASwitch(const NodeHistory& node) {
  return std::ranges::all_of(node.gpus, [](const GpuHistory& gpu) {
    return std::ranges::any_of(gpu.nvlinks,
                               [](const auto& link) { return link.second.toSwitch && !link.second.up; });
  });
}

void judgeNvlinks(const GpuHistory& gpu, const NodeHistory& node, DeviceFindings& findings) {
  // MIG turns the links off.
  if (gpu.snapshot.migEnabled) return;
  std::string dropped;
  uint64_t recoveries = 0;
  uint64_t errors = 0;
  for (const auto& [index, link] : gpu.nvlinks) {
    if (link.wasUp && !link.up) dropped += fmt::format("{}{}", dropped.empty() ? "" : ", ", index);
    recoveries += link.recoveries.total();
    errors += link.errors.total();
  }
  if (!dropped.empty() && allLostALinkToASwitch(node)) {
    findings.doubt(reasons::kNvlinkDown, "NVLinks that went down, as some did on every GPU: " + dropped);
  } else if (!dropped.empty()) {
    findings.fail(reasons::kNvlinkDown, "NVLinks that went down during the test: " + dropped);
  } else if (lacksItsSiblingsLinks(gpu, node)) {
    findings.fail(reasons::kNvlinkDown, fmt::format("{} of {} NVLinks are up, fewer than its siblings have",
                                                    gpu.nvlinksUp(), gpu.nvlinks.size()));
  }
  if (recoveries > 0 || errors > 0) {
    findings.warn(reasons::kNvlinkErrors,
                  fmt::format("NVLink errors during the test: {}; recoveries: {}", errors, recoveries));
  }
}

std::pair<const char*, const char*> reasonAndCauseOf(Slowdown kind) {
  switch (kind) {
    case Slowdown::HardwareThermal:
      return {reasons::kThermalSlowdown, "the hardware's protection against heat"};
    case Slowdown::SoftwareThermal:
      return {reasons::kThermalSlowdown, "the driver's temperature cap"};
    case Slowdown::PowerBrake:
      return {reasons::kPowerBrake, "the system's power brake"};
    case Slowdown::Hardware:
      break;
  }
  return {reasons::kHardwareSlowdown, "a hardware slowdown"};
}

bool isSustained(const GpuHistory& gpu, Slowdown kind, const Spells& spells) {
  // The driver's cap trims the clock in small steps, and well-cooled GPUs touch it at times.
  if (kind == Slowdown::SoftwareThermal) {
    return spells.readings >= kSustainedThermalCapReadings && spells.readings * 2 >= gpu.busyReadings;
  }
  return spells.longest >= kSustainedReadings ||
         (spells.readings >= kSustainedReadings && spells.readings * 10 >= gpu.readings);
}

void judgeClocks(const GpuHistory& gpu, const NodeHistory& node, DeviceFindings& findings) {
  for (const auto& [kind, spells] : gpu.slowdowns) {
    const bool mayPass = kind == Slowdown::Hardware || kind == Slowdown::SoftwareThermal;
    if (spells.readings <= (mayPass ? kPassingReadings : 0)) continue;
    const auto [reason, cause] = reasonAndCauseOf(kind);
    findings.add(
        isSustained(gpu, kind, spells) ? Severity::Fail : Severity::Warn, reason,
        fmt::format("{} lowered the clock in {} of {} readings", cause, spells.readings, gpu.readings));
  }
  const auto limit = gpu.snapshot.powerLimitWatts;
  const auto hasHigherLimit = [&](const GpuHistory& other) { return other.snapshot.powerLimitWatts > limit; };
  if (limit && mostSiblings(gpu, node, hasHigherLimit)) {
    findings.warn(reasons::kPowerLimitLow,
                  fmt::format("the power limit of {:.0f} W is below its siblings'", *limit));
  }
}

}  // namespace

void judgeGpu(const GpuHistory& gpu, const NodeHistory& node, DeviceFindings findings) {
  judgeXids(gpu, findings);
  judgeMemory(gpu, findings);
  judgeAccess(gpu, findings);
  judgePcieWidth(gpu, node, findings);
  judgePcieReplays(gpu, node, findings);
  judgeNvlinks(gpu, node, findings);
  judgeClocks(gpu, node, findings);
}

}  // namespace burnin::worker
