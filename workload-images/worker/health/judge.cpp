#include "workload-images/worker/health/judge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/api/reasons.hpp"
#include "machine/gpu/gpus.hpp"
#include "workload-images/worker/health/rules.hpp"

namespace burnin::worker {
namespace {

DeviceReport reportOf(const GpuHistory& gpu) {
  auto report = gpu.identity;
  const auto measure = [&](const char* name, bool known, auto value) {
    if (known) report.measurements[name] = static_cast<double>(value);
  };
  const auto measureIfAny = [&](const char* name, auto value) {
    measure(name, value.has_value(), value.value_or(0));
  };
  const auto mean = [](double sum, uint64_t count) {
    return std::round(sum / static_cast<double>(std::max<uint64_t>(count, 1)) * 10) / 10;
  };
  measureIfAny("maxPowerWatts", gpu.maxPowerWatts);
  measureIfAny("powerLimitWatts", gpu.snapshot.powerLimitWatts);
  measureIfAny("maxTemperatureCelsius", gpu.maxTemperatureCelsius);
  measureIfAny("maxMemoryTemperatureCelsius", gpu.maxMemoryTemperatureCelsius);
  measureIfAny("pcieWidth", gpu.pcieWidth.settled ? gpu.pcieWidth.settled : gpu.pcieWidth.bestSeen);
  measureIfAny("pcieGeneration", gpu.pcieGeneration.settled);
  measure("busyClockMhz", gpu.busyClocks > 0, mean(gpu.busyClockSum, gpu.busyClocks));
  measure("slowdownPercent", gpu.readings > 0,
          mean(100 * static_cast<double>(gpu.slowedReadings), gpu.readings));
  measure("pcieReplays", gpu.pcieReplays.known(), gpu.pcieReplays.total());
  measure("nvlinksUp", !gpu.nvlinks.empty(), gpu.nvlinksUp());
  measure("eccCorrected", gpu.corrected.known() || gpu.lifetimeCorrected.known(), gpu.newCorrected());
  measure("eccUncorrected", gpu.uncorrected.known() || gpu.lifetimeUncorrected.known(), gpu.newUncorrected());
  return report;
}

DeviceReport reportOf(const PortHistory& port) {
  auto report = port.identity;
  const bool active = port.state == PortState::Active && !port.gone;
  report.measurements = {{"active", active}, {"linkDrops", port.drops()}};
  if (active && port.gigabits) report.measurements["bandwidthOfLink"] = *port.gigabits / 8;
  if (!port.counters.empty()) report.measurements["linkErrors"] = static_cast<double>(port.newErrors());
  return report;
}

// NVML often calls a GPU that fell off the bus an unknown error, as it does a broken container runtime.
void blameThoseOffTheBus(const NodeHistory& node, HealthReport& report) {
  for (const auto& address : node.offTheBus) {
    const auto* gpu = node.gpuAt(address);
    const auto device = gpu != nullptr ? gpu->identity : DeviceReport{.name = address, .pciAddress = address};
    DeviceFindings(device, report).fail(reasons::kGpuLost, "the GPU does not answer on the PCI bus");
  }
}

int rankOf(const Finding& finding) {
  if (finding.severity == Severity::Warn) return 3;
  if (finding.reason == reasons::kGpuLost) return 0;
  // The driver may ask for the reset of all GPUs after a fault of one.
  return finding.reason == reasons::kResetRequired ? 2 : 1;
}

}  // namespace

void DeviceFindings::add(Severity severity, const char* reason, const std::string& message,
                         std::map<std::string, std::string> details) {
  std::string identity;
  for (const auto& [key, label, value] : {std::tuple{"uuid", "", device_.uuid},
                                          {"serial", "serial ", device_.serial},
                                          {"pciAddress", "PCI ", device_.pciAddress}}) {
    if (value.empty()) continue;
    details[key] = value;
    identity += (identity.empty() ? "" : ", ") + (label + value);
  }
  report_.findings.push_back({device_.name, reason,
                              identity.empty() ? message : message + " (" + identity + ")", severity,
                              std::move(details)});
}

void DeviceFindings::doubt(const char* reason, const std::string& message) {
  warn(reason, message);
  if (!report_.doubt)
    report_.doubt = Inconclusive(reason, device_.name + ": " + report_.findings.back().message);
}

void addPowerLimit(std::map<std::string, std::string>& traits, std::optional<double> watts) {
  if (watts) traits["powerLimit"] = fmt::format("{:.0f} W", *watts);
}

HealthReport judgeHealth(const NodeHistory& node) {
  HealthReport report{.expectedGpus = node.expectedGpus};
  std::vector<std::optional<double>> powerLimits;
  for (const auto& gpu : node.gpus) {
    judgeGpu(gpu, node, {gpu.identity, report});
    report.gpus.push_back(reportOf(gpu));
    powerLimits.push_back(gpu.snapshot.powerLimitWatts);
  }
  addPowerLimit(report.traits, lowestKnown(powerLimits));
  if (!node.links.empty()) report.traits["links"] = node.links;
  for (const auto& [name, port] : node.ports) {
    judgePort(port, node, {port.identity, report});
    report.ports.push_back(reportOf(port));
  }
  judgeErrorCounters(node, report);
  judgeKernelLog(node, report);

  const auto answering =
      static_cast<size_t>(std::ranges::count(node.gpus, GpuAccess::Answers, &GpuHistory::access));
  const auto expected = std::max(node.expectedGpus, node.gpus.size());
  if (answering < expected || node.nvmlHung) blameThoseOffTheBus(node, report);
  if (node.nvmlHung) {
    report.doubt = nvmlHung();
  } else if (node.sysfsHung) {
    report.doubt =
        Inconclusive(reasons::kSysfsHung, "a read of the ports' or the PCI bus's state did not return");
  } else if (!node.nvmlError && answering < expected) {
    report.doubt = gpusMissing(answering, expected);
  }
  if (node.nvmlError) report.unwatched = nvmlUnavailable(*node.nvmlError);
  std::ranges::stable_sort(report.findings, {}, rankOf);
  return report;
}

}  // namespace burnin::worker
