#include <fmt/core.h>

#include "core/api/reasons.hpp"
#include "core/formats/xid.hpp"
#include "workload-images/worker/health/rules.hpp"

namespace burnin::worker {
namespace {

void judgeAccess(const GpuHistory& gpu, DeviceFindings& findings) {
  auto recovery = gpu.snapshot.recovery;
  if (gpu.worstAccess == GpuAccess::ResetRequired && recovery < RecoveryAction::Reset)
    recovery = RecoveryAction::Reset;
  const std::string request{meaningOf(recovery)};
  if (gpu.worstAccess == GpuAccess::Lost) {
    findings.fail(reasons::kGpuLost, "the driver has lost the GPU");
  } else if (gpu.worstAccess == GpuAccess::Unpowered) {
    findings.fail(reasons::kPowerCable, "the driver says that a power cable is not attached");
  } else if (recovery >= RecoveryAction::Reset) {
    findings.fail(reasons::kResetRequired, request);
  } else if (recovery == RecoveryAction::Unknown) {
    // It may be about other nodes, as that for IMEX is.
    findings.doubt(reasons::kResetRequired, request);
  } else if (recovery == RecoveryAction::RecoverImex) {
    findings.doubt(reasons::kImexUnavailable, request);
  } else if (gpu.access == GpuAccess::Unreadable) {
    findings.warn(reasons::kGpuUnreadable, "NVML answers: " + gpu.error);
  } else if (recovery == RecoveryAction::DrainPeers) {
    findings.warn(reasons::kPeerDrainRequested, request);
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

}  // namespace

void judgeXid(uint64_t code, uint64_t count, DeviceFindings& findings) {
  const auto kind = classOfXid(code);
  if (kind == XidClass::Consequence) return;
  const bool hardware = xidBlamesHardware(code);
  findings.add(
      hardware ? Severity::Fail : Severity::Warn, hardware ? reasonOfHardwareXid(kind) : reasons::kXidSeen,
      fmt::format("Xid {}{}: {}", code, count > 1 ? fmt::format(", {} times", count) : "", meaningOf(kind)),
      {{"xid", std::to_string(code)}});
}

void judgeGpu(const GpuHistory& gpu, const NodeHistory& node, DeviceFindings findings) {
  for (const auto& [code, count] : gpu.xids) judgeXid(code, count, findings);
  judgeMemory(gpu, node, findings);
  judgeAccess(gpu, findings);
  judgePcie(gpu, node, findings);
  judgeNvlink(gpu, node, findings);
  judgeClocks(gpu, node, findings);
}

}  // namespace burnin::worker
