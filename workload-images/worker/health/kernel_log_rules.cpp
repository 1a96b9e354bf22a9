#include <fmt/core.h>

#include "core/api/reasons.hpp"
#include "workload-images/worker/health/rules.hpp"

namespace burnin::worker {
namespace {

DeviceReport sourceOf(const LoggedXid& event, const GpuHistory* gpu) {
  if (gpu != nullptr) return gpu->identity;
  return {.name = event.sxid ? "nvswitch" : "gpu", .pciAddress = event.pci};
}

DeviceReport sourceOf(const HostEvent& event, const NodeHistory& node) {
  for (const auto& [name, port] : node.ports) {
    if (!event.device.empty() && port.identity.pciAddress == event.device) return port.identity;
  }
  return {.name = event.device.empty() ? "host" : event.device};
}

std::string describe(const XidFinding& finding) {
  return fmt::format("{} {}{}: {}", finding.event.sxid ? "SXid" : "Xid", finding.event.code,
                     finding.count > 1 ? fmt::format(", {} times", finding.count) : "", finding.meaning);
}

/// Tenants' programs leave Xids behind on healthy GPUs.
bool isWorthRecalling(const XidFinding& finding) {
  if (finding.hardware || finding.event.sxid) return true;
  const auto kind = classOfXid(finding.event.code);
  return kind != XidClass::Application && kind != XidClass::Ignore && kind != XidClass::Consequence;
}

void judgeEarlierEvents(const NodeHistory& node, HealthReport& report) {
  constexpr std::string_view kBefore = "before the test, the kernel logged";
  for (const auto& finding : node.earlierLog.nvidia.report().findings) {
    if (!isWorthRecalling(finding)) continue;
    const auto device = sourceOf(finding.event, node.gpuAt(finding.event.pci));
    DeviceFindings(device, report)
        .warn(reasons::kEarlierFault, fmt::format("{} {}", kBefore, describe(finding)));
  }
  for (const auto& [event, line] : node.earlierLog.host) {
    const auto device = sourceOf(event, node);
    DeviceFindings(device, report).warn(reasons::kEarlierFault, fmt::format("{} \"{}\"", kBefore, line));
  }
}

void judgeLoggedXid(const XidFinding& finding, const NodeHistory& node, HealthReport& report) {
  const auto& event = finding.event;
  const auto* gpu = node.gpuAt(event.pci);
  const auto device = sourceOf(event, gpu);
  DeviceFindings findings(device, report);
  if (event.sxid) {
    finding.hardware ? findings.fail(reasons::kNvSwitchFault, describe(finding))
                     : findings.warn(reasons::kNvlinkErrors, describe(finding));
  } else if (gpu != nullptr ? !gpu->xids.contains(event.code) : xidBlamesHardware(event.code)) {
    // NVML did not tell of it. On a GPU that is not the pod's, lesser Xids are a tenant's.
    judgeXid(event.code, finding.count, findings);
  }
}

void judgeHostEvent(const HostEvent& event, const std::string& line, DeviceFindings findings) {
  const auto message = fmt::format("the kernel logged \"{}\"", line);
  switch (event.kind) {
    case HostEvent::Kind::UncorrectedMachineCheck:
      return findings.fail(reasons::kHostFault,
                           message + "; the BMC's event log should name the CPU or DIMM");
    case HostEvent::Kind::MachineCheck:
      return findings.warn(reasons::kHostErrors, message);
    case HostEvent::Kind::Adapter:
      return findings.warn(reasons::kAdapterErrors, message);
    case HostEvent::Kind::Disk:
      return findings.warn(reasons::kDiskError, message);
  }
}

}  // namespace

void judgeKernelLog(const NodeHistory& node, HealthReport& report) {
  for (const auto& finding : node.newLog.nvidia.report().findings) judgeLoggedXid(finding, node, report);
  for (const auto& [event, line] : node.newLog.host)
    judgeHostEvent(event, line, {sourceOf(event, node), report});
  judgeEarlierEvents(node, report);
  if (node.kernelLogError)
    report.findings.push_back({"", reasons::kKernelLogUnreadable, *node.kernelLogError, Severity::Warn});
}

}  // namespace burnin::worker
