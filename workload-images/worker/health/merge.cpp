#include "workload-images/worker/health/merge.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/formats/lines.hpp"

namespace burnin::worker {
namespace {

bool sameText(const std::string& first, const std::string& second) {
  return !first.empty() && strcasecmp(first.c_str(), second.c_str()) == 0;
}

// Under MIG, CUDA gives the UUID of a slice, and NVML that of the card.
bool sameGpu(const DeviceReport& first, const DeviceReport& second) {
  return sameText(first.uuid, second.uuid) || sameText(first.pciAddress, second.pciAddress);
}

/// A test that does not know its GPUs' identities calls them what the watch does.
bool isOnlyNamed(const DeviceReport& device) {
  return device.model.empty() && device.uuid.empty() && device.pciAddress.empty();
}

void addSerial(const DeviceReport& device, std::vector<Finding>& findings) {
  for (auto& finding : findings) {
    if (finding.device != device.name || device.serial.empty()) continue;
    finding.details["serial"] = device.serial;
    finding.message += fmt::format(" (serial {})", device.serial);
  }
}

std::string freeName(const std::vector<DeviceReport>& devices, std::string name) {
  for (size_t i = 0; std::ranges::count(devices, name, &DeviceReport::name) > 0; ++i) {
    name = fmt::format("gpu{}", i);
  }
  return name;
}

/// Returns the name that each of `watched` now has.
std::map<std::string, std::string> mergeGpus(ResultDocument& test, const std::vector<DeviceReport>& watched) {
  std::map<std::string, std::string> names;
  for (const auto& gpu : watched) {
    const auto named = std::ranges::find(test.devices, gpu.name, &DeviceReport::name);
    if (named != test.devices.end() && isOnlyNamed(*named)) {
      auto measurements = std::move(named->measurements);
      measurements.insert(gpu.measurements.begin(), gpu.measurements.end());
      test.devices.erase(named);
      test.devices.emplace_back(gpu).measurements = std::move(measurements);
      names[gpu.name] = gpu.name;
      continue;
    }
    const auto own =
        std::ranges::find_if(test.devices, [&](const auto& other) { return sameGpu(gpu, other); });
    if (own == test.devices.end()) {
      const auto name = names[gpu.name] = freeName(test.devices, gpu.name);
      test.devices.emplace_back(gpu).name = name;
      continue;
    }
    names[gpu.name] = own->name;
    // One GPU has one description, whichever test reports it.
    for (const auto field : {&DeviceReport::model, &DeviceReport::serial, &DeviceReport::pciAddress}) {
      if (!(gpu.*field).empty()) (*own).*field = gpu.*field;
    }
    own->measurements.insert(gpu.measurements.begin(), gpu.measurements.end());
    addSerial(*own, test.findings);
  }
  return names;
}

void overrule(ResultDocument& test, Verdict verdict, const std::string& reason, std::string message) {
  if (test.verdict != Verdict::Passed) {
    message += fmt::format("; the test ended with {}: {}", test.reason, test.message);
  }
  test.verdict = verdict;
  test.reason = reason;
  test.message = std::move(message);
}

std::optional<Inconclusive> doubtAbout(const ResultDocument& test, const HealthReport& health) {
  if (health.doubt) return health.doubt;
  // An adapter's GUID has colons.
  const auto tested = static_cast<size_t>(std::ranges::count_if(test.devices, [](const DeviceReport& device) {
    return !isOnlyNamed(device) && !hasText(device.uuid, ":");
  }));
  if (tested == 0 || tested >= health.expectedGpus) return std::nullopt;
  return Inconclusive(reasons::kGpusMissing,
                      fmt::format("the test ran on {} of the {} GPUs expected", tested, health.expectedGpus));
}

}  // namespace

ResultDocument withHealth(ResultDocument test, HealthReport health) {
  const auto doubt = doubtAbout(test, health);
  test.traits.merge(health.traits);
  const auto names = mergeGpus(test, health.gpus);
  test.devices.insert(test.devices.end(), health.ports.begin(), health.ports.end());
  for (auto& finding : health.findings) {
    if (const auto name = names.find(finding.device); name != names.end()) finding.device = name->second;
  }

  const auto fails = [](const Finding& finding) { return finding.severity == Severity::Fail; };
  const auto failure = std::ranges::find_if(health.findings, fails);
  // A drill's failure must not hide a real one.
  const bool overrules = failure != health.findings.end() &&
                         (test.verdict != Verdict::Failed || test.parameters.contains("inject"));
  if (overrules) {
    overrule(test, Verdict::Failed, failure->reason, failure->device + ": " + failure->message);
  } else if (doubt && test.verdict == Verdict::Passed) {
    const auto cause = doubt->document();
    overrule(test, cause.verdict, cause.reason, cause.message);
  }
  if (health.unwatched && test.verdict == Verdict::Passed) {
    const auto cause = health.unwatched->document();
    health.findings.push_back({"", cause.reason, cause.message, Severity::Warn});
  }

  // The summary keeps the first findings.
  test.findings.insert(overrules ? test.findings.begin() : test.findings.end(), health.findings.begin(),
                       health.findings.end());
  std::ranges::stable_partition(test.findings, fails);
  return test;
}

}  // namespace burnin::worker
