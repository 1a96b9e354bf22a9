#include <fmt/format.h>

#include "core/api/reasons.hpp"
#include "workload-images/worker/health/rules.hpp"

namespace burnin::worker {
namespace {

/// Over months, healthy links and DIMMs correct a few.
constexpr uint64_t kManyEarlierCorrections = 100;
constexpr size_t kNamedEndpoints = 4;

struct CounterWords {
  const char* failure;
  const char* warning;
  /// What a fatal error is called.
  std::string_view fatal;
  /// Such as "PCIe errors".
  std::string subject;
  std::string_view remedy;
};

/// "1 fatal, 12 corrected"
std::string listCounts(const CounterWords& words, uint64_t fatal, uint64_t nonFatal, uint64_t corrected) {
  std::vector<std::string> parts;
  if (fatal > 0) parts.push_back(fmt::format("{} {}", fatal, words.fatal));
  if (nonFatal > 0) parts.push_back(fmt::format("{} non-fatal", nonFatal));
  if (corrected > 0) parts.push_back(fmt::format("{} corrected", corrected));
  return fmt::format("{}", fmt::join(parts, ", "));
}

void judgeErrors(const ErrorHistory& errors, const CounterWords& words, DeviceFindings findings) {
  const auto& [fatal, nonFatal, corrected] = errors;
  const auto fresh = listCounts(words, fatal.total(), nonFatal.total(), corrected.total());
  if (fatal.total() > 0) {
    findings.fail(words.failure,
                  fmt::format("{} during the test: {}; {}", words.subject, fresh, words.remedy));
  } else if (!fresh.empty()) {
    findings.warn(words.warning, fmt::format("{} during the test: {}", words.subject, fresh));
  }
  if (fatal.atStart() > 0 || nonFatal.atStart() > 0 || corrected.atStart() >= kManyEarlierCorrections) {
    findings.warn(reasons::kEarlierFault,
                  fmt::format("{} before the test: {}", words.subject,
                              listCounts(words, fatal.atStart(), nonFatal.atStart(), corrected.atStart())));
  }
}

void judgePcieCounter(const std::string& address, const PcieHistory& link, const NodeHistory& node,
                      HealthReport& report) {
  std::vector<std::string> names;
  DeviceReport device;
  for (const auto& endpoint : link.endpoints) {
    const auto* gpu = node.gpuAt(endpoint.address);
    device =
        gpu != nullptr ? gpu->identity : DeviceReport{.name = endpoint.name, .pciAddress = endpoint.address};
    if (names.size() < kNamedEndpoints) names.push_back(device.name);
  }
  CounterWords words{reasons::kPcieFault, reasons::kPcieErrors, "fatal", "PCIe errors",
                     "reseat the card, and check its riser and cables"};
  if (link.endpoints.size() > 1) {
    device = {.name = address};
    words.subject += fmt::format(" at the port above {}{}", fmt::join(names, ", "),
                                 link.endpoints.size() > names.size() ? " and others" : "");
  } else if (device.pciAddress != address) {
    words.subject += fmt::format(" at its upstream port {}", address);
  }
  judgeErrors(link.errors, words, {device, report});
}

}  // namespace

void judgeErrorCounters(const NodeHistory& node, HealthReport& report) {
  for (const auto& [address, link] : node.pcie) judgePcieCounter(address, link, node, report);
  for (const auto& [place, memory] : node.memory) {
    const DeviceReport device{.name = place};
    const bool labelled = !memory.label.empty();
    judgeErrors(memory.errors,
                {reasons::kHostFault, reasons::kHostErrors, "uncorrected",
                 labelled ? "memory errors in DIMM " + memory.label : "memory errors",
                 labelled ? "replace that DIMM" : "the BMC's event log should name the DIMM to replace"},
                {device, report});
  }
}

}  // namespace burnin::worker
