#include "workload-images/worker/sdc/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/api/reasons.hpp"
#include "core/api/statistics.hpp"

namespace burnin::sdc {
namespace {

// Healthy GPUs of one node differ by a tenth or so.
constexpr double kSlowShare = 0.7;

Finding about(const DeviceInfo& device, std::string reason, std::string message, Severity severity) {
  Finding finding{device.name, std::move(reason), std::move(message), severity};
  if (device.uuid.empty()) return finding;
  finding.details = {{"uuid", device.uuid}, {"pciAddress", device.pciAddress}};
  return finding;
}

/// Adds the work that shows the fault, and a command that does that work again and again.
Finding withReplay(Finding finding, const Options& options, const DeviceRecord& device, const Case& at) {
  const auto& kernel = device.kernels.at(at.kernel).name;
  const auto seed = options.seedOf(at.iteration);
  auto replay = fmt::format("burnin-worker sdc --backend {} --duration 1m --kernels {} --seed {} --hold-seed",
                            options.backend, kernel, seed);
  if (options.memoryPercent) replay += fmt::format(" --memory-percent {}", *options.memoryPercent);
  if (!options.fault.empty()) replay += " --inject " + options.fault;
  finding.message = fmt::format("{}, seed {}: {}", kernel, seed, finding.message);
  finding.details.insert({{"kernel", kernel}, {"seed", std::to_string(seed)}, {"replay", replay}});
  return finding;
}

void addEvidence(Finding& finding, const Corruption& corruption) {
  auto& text = finding.message;
  if (!text.empty()) text += "; ";
  if (corruption.unit) {
    finding.details["unit"] = std::to_string(*corruption.unit);
    text += fmt::format("SM {}, ", *corruption.unit);
  }
  finding.details["place"] = corruption.place;
  text += corruption.place + " is wrong";
  if (corruption.actual) text += fmt::format(": got {:#x}", *corruption.actual);
  if (corruption.expected) {
    const auto flipped = fmt::format("{:#x}", *corruption.expected ^ *corruption.actual);
    finding.details["flippedBits"] = flipped;
    text += fmt::format(" for {:#x}, flipped bits {}", *corruption.expected, flipped);
  }
  if (!corruption.extent.empty()) text += "; " + corruption.extent;
}

/// Whom a ruling is about. Bad copies accuse the one device that is an end of them all, or else their link.
DeviceInfo subjectOf(const Record& record, const Ruling& ruling) {
  if (!ruling.corruption || ruling.corruption->links.empty()) return record.devices.at(ruling.device).info;
  Links links;
  for (const auto& each : record.rulings) {
    if (each.corruption) links.insert(each.corruption->links.begin(), each.corruption->links.end());
  }
  const auto ends = commonEndsOf(links);
  for (const auto& device : record.devices) {
    if (ends == std::set{device.info.name}) return device.info;
  }
  const auto& [from, to] = *ruling.corruption->links.begin();
  return {.name = from + '-' + to};
}

std::pair<const char*, std::string> reasonAndGistOf(const Ruling& ruling, const Kernel& kernel) {
  switch (ruling.kind) {
    case Ruling::Kind::Wrong:
      return {reasons::kDataCorruption, ""};
    case Ruling::Kind::Outvoted:
      return {reasons::kDataCorruption,
              fmt::format("it differs from {} like devices that agree", ruling.majority.size())};
    case Ruling::Kind::NoMajority:
      return {reasons::kNoMajority, "the results differ, and no majority tells which are right"};
    case Ruling::Kind::KnownBug:
      return {reasons::kKernelsSkipped, "its results are set aside, as " + kernel.knownBug};
    case Ruling::Kind::Unreliable:
      break;
  }
  if (kernel.family == Kernel::Family::PeerCopy) {
    return {reasons::kPeerCopiesBlocked,
            "copies between GPUs go wrong as they do under an IOMMU or PCIe ACS, so turn those off or set "
            "iommu=pt"};
  }
  return {reasons::kBackendUnreliable, kernel.knownBug.empty()
                                           ? "too few like devices got it right to rule out the software"
                                           : "like devices got it right, but " + kernel.knownBug};
}

/// The median of a measurement over the other devices of the same platform.
std::optional<double> siblingsMedian(const Record& record, const std::vector<DeviceReport>& reports,
                                     size_t index, const std::string& measurement) {
  std::vector<double> values;
  for (size_t other = 0; other < reports.size(); ++other) {
    if (other == index || record.devices[other].platform != record.devices[index].platform) continue;
    const auto theirs = reports[other].measurements.find(measurement);
    if (theirs != reports[other].measurements.end()) values.push_back(theirs->second);
  }
  return values.empty() ? std::nullopt : std::optional{medianOf(values)};
}

/// Judged by the typical kernel, since any one of them can be held up by chance.
std::optional<Finding> slownessOf(const Record& record, const std::vector<DeviceReport>& reports,
                                  size_t index) {
  std::vector<double> shares;
  for (const auto& kernel : record.devices[index].kernels) {
    const auto mine = reports[index].measurements.find(kernel.measurement);
    if (mine == reports[index].measurements.end()) continue;
    if (const auto usual = siblingsMedian(record, reports, index, mine->first))
      shares.push_back(mine->second / *usual);
  }
  if (shares.empty() || medianOf(shares) >= kSlowShare) return std::nullopt;
  return about(record.devices[index].info, reasons::kSlowDevice,
               fmt::format("it runs at {:.0f}% of its siblings' speed", 100 * medianOf(shares)),
               Severity::Warn);
}

}  // namespace

Finding findingOf(const Options& options, const Record& record, const Ruling& ruling) {
  const auto& device = record.devices.at(ruling.device);
  const auto [reason, gist] = reasonAndGistOf(ruling, device.kernels.at(ruling.at.kernel));
  auto finding =
      about(subjectOf(record, ruling), reason, gist, ruling.blames() ? Severity::Fail : Severity::Warn);
  if (ruling.corruption) addEvidence(finding, *ruling.corruption);
  return withReplay(std::move(finding), options, device, ruling.at);
}

Finding troubleFinding(const Options& options, const DeviceRecord& device) {
  const auto trouble = device.trouble->document();
  auto finding = about(device.info, trouble.reason, trouble.message, Severity::Warn);
  if (device.kernels.empty()) return finding;
  return withReplay(std::move(finding), options, device, device.heating.value_or(device.next));
}

std::vector<Finding> warningsOf(const Record& record, const std::vector<DeviceReport>& reports) {
  std::vector<Finding> warnings;
  for (size_t index = 0; index < reports.size(); ++index) {
    if (auto slow = slownessOf(record, reports, index)) warnings.push_back(std::move(*slow));
    const auto& device = record.devices[index];
    if (!device.refusedKernels.empty()) {
      const auto message =
          fmt::format("its library offers no algorithm for {}", fmt::join(device.refusedKernels, ", "));
      warnings.push_back(about(device.info, reasons::kKernelsSkipped, message, Severity::Warn));
    }
    for (const auto& [kernel, refusal] : device.refusedLaunches) {
      const auto message = fmt::format("{} would not start: {}", device.kernels[kernel].name, refusal);
      warnings.push_back(about(device.info, reasons::kKernelsSkipped, message, Severity::Warn));
    }
    if (device.unitsReached.value_or(SIZE_MAX) >= device.info.units) continue;
    warnings.push_back(
        about(device.info, reasons::kUnitsMissed,
              fmt::format("a kernel reached only {} of {} SMs", *device.unitsReached, device.info.units),
              Severity::Warn));
  }
  return warnings;
}

}  // namespace burnin::sdc
