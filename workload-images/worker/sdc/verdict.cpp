#include "workload-images/worker/sdc/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/api/digest.hpp"
#include "core/api/reasons.hpp"
#include "core/formats/sdc_names.hpp"
#include "workload-images/worker/sdc/faults.hpp"
#include "workload-images/worker/sdc/findings.hpp"

namespace burnin::sdc {
namespace {

// A broken device fails most kernels, and more of its findings would only hide another's.
constexpr size_t kFindingsForEachDevice = 3;

/// Four digits say all that a timing can, and keep the document short.
double rounded(double value) { return std::stod(fmt::format("{:.4g}", value)); }

DeviceReport reportOf(const DeviceRecord& device) {
  const auto& info = device.info;
  DeviceReport report{
      .name = info.name, .model = info.model, .uuid = info.uuid, .pciAddress = info.pciAddress};
  for (const auto& [key, pace] : device.paces) {
    if (pace.time <= Seconds{}) continue;
    const double rate = rounded(pace.amount / pace.time.count() / 1e9);
    auto& slowest = report.measurements.try_emplace(key.first, rate).first->second;
    slowest = std::min(slowest, rate);
  }
  if (report.measurements.contains("bandwidthMemory")) {
    report.measurements["memoryTestedPercent"] = rounded(device.memoryPercent);
  }
  if (device.metered > Seconds{})
    report.measurements["fullPowerPercent"] = rounded(100 * (device.atFullPower / device.metered));
  return report;
}

std::map<std::string, double> measurementsOf(const Record& record, const std::vector<DeviceReport>& reports) {
  std::map<std::string, double> totals{{"seconds", rounded(record.elapsed.count())}};
  for (const auto& device : record.devices) {
    totals["productsChecked"] += static_cast<double>(device.products);
    totals["wrongProducts"] += static_cast<double>(device.wrongProducts);
    const auto iterations = static_cast<double>(device.next.iteration);
    auto& fewest = totals.try_emplace("iterations", iterations).first->second;
    fewest = std::min(fewest, iterations);
  }
  for (const auto& report : reports) {
    const auto fp64 = report.measurements.find("gflopsKnownFp64");
    if (fp64 != report.measurements.end()) totals["gflopsPerNode"] += fp64->second;
  }
  if (totals.contains("gflopsPerNode")) totals["gflopsPerNode"] = rounded(totals["gflopsPerNode"]);
  return totals;
}

/// All that decides a node's results but the seed: our build, its platforms, and the kernels that ran on
/// each.
std::string identityOf(const Record& record, const std::string& build) {
  std::map<std::string, std::set<size_t>> launched;
  for (const auto& device : record.devices) {
    for (size_t kernel = 0; kernel < device.kernels.size(); ++kernel) {
      if (!device.refusedLaunches.contains(kernel)) launched[device.platform].insert(kernel);
    }
  }
  auto identity = build;
  for (const auto& [platform, kernels] : launched)
    identity += fmt::format("\n{} {}", platform, fmt::join(kernels, ","));
  return identity;
}

/// The steps that every platform has reached.
std::optional<Fingerprints> fingerprintsOf(const Options& options, const Record& record,
                                           const std::string& build) {
  const auto identity = fmt::format("{} {} {}", identityOf(record, build), options.seed, options.holdSeed);
  std::map<uint64_t, std::vector<Word>> byStep;
  for (const auto& [platform, steps] : record.fingerprints) {
    for (const auto& [step, hash] : steps) byStep[step].push_back(hash);
  }
  Fingerprints fingerprints{fmt::format("{:016x}", digest(identity))};
  for (const auto& [step, hashes] : byStep) {
    if (hashes.size() < record.fingerprints.size()) continue;
    fingerprints.byStep[step] = fmt::format("{:016x}", digest(fmt::format("{}", fmt::join(hashes, " "))));
  }
  return fingerprints.byStep.empty() ? std::nullopt : std::optional{fingerprints};
}

/// Doubts matter only while there is no failure.
std::vector<Ruling> decisiveRulings(std::vector<Ruling> rulings) {
  std::erase_if(rulings, [](const Ruling& ruling) { return ruling.kind == Ruling::Kind::KnownBug; });
  if (std::ranges::any_of(rulings, &Ruling::blames)) std::erase_if(rulings, std::not_fn(&Ruling::blames));
  return rulings;
}

/// Those that name an SM come first.
std::vector<Finding> findingsOf(std::vector<Ruling> rulings, const Options& options, const Record& record) {
  std::ranges::stable_sort(rulings, {}, [](const Ruling& ruling) {
    return std::tuple{!(ruling.corruption && ruling.corruption->unit), ruling.at, ruling.device};
  });
  std::vector<Finding> findings;
  std::map<std::string, size_t> countByDevice;
  for (const auto& ruling : rulings) {
    auto finding = findingOf(options, record, ruling);
    if (countByDevice[finding.device]++ < kFindingsForEachDevice) findings.push_back(std::move(finding));
  }
  return findings;
}

bool wasRefusedEveryProduct(const DeviceRecord& device) {
  const auto isProduct = [&](const auto& refused) {
    const auto family = device.kernels.at(refused.first).family;
    return family == Kernel::Family::KnownProduct || family == Kernel::Family::AgreedProduct;
  };
  return device.products == 0 && std::ranges::any_of(device.refusedLaunches, isProduct);
}

std::optional<Inconclusive> reasonToDoubtAPass(const Options& options, const Record& record) {
  if (record.endedEarly) return record.endedEarly;
  if (record.devices.empty()) return Inconclusive(reasons::kNoWork, "the back end offers no device");
  for (const auto& device : record.devices) {
    if (wasRefusedEveryProduct(device))
      return Inconclusive(reasons::kNoWork, device.info.name + " can run none of the chosen matrix products");
    if (device.next.iteration > 0 && device.refusedLaunches.size() < device.kernels.size()) continue;
    return Inconclusive(reasons::kNoWork, device.info.name + " can run none of the chosen kernels");
  }
  const auto isSuspect = [](const Kernel& kernel) { return !kernel.knownBug.empty(); };
  for (const auto& ruling : record.rulings) {
    const auto& kernels = record.devices.at(ruling.device).kernels;
    if (std::ranges::all_of(kernels, isSuspect))
      return Inconclusive(reasons::kNoWork, "no chosen kernel counts, as " + kernels.front().knownBug);
  }
  if (corrupts(options.fault))
    return Inconclusive(reasons::kFaultMissed, "the injected fault went unnoticed");
  return std::nullopt;
}

/// Precisions that a device lacks are not in its count.
std::string describePass(const Record& record) {
  size_t kernels = SIZE_MAX;
  for (const auto& device : record.devices)
    kernels = std::min(kernels, device.kernels.size() - device.refusedLaunches.size());
  return fmt::format("every result {}was right; devices: {}, kernels on each: {}",
                     record.rulings.empty() ? "" : "that counts ", record.devices.size(), kernels);
}

void decide(const Options& options, const Record& record, ResultDocument& document) {
  if (!document.findings.empty()) {
    const auto& first = document.findings.front();
    document.verdict = first.severity == Severity::Fail ? Verdict::Failed : Verdict::Inconclusive;
    document.reason = first.reason;
    document.message = fmt::format("{}: {}", first.device, first.message);
  } else if (const auto doubt = reasonToDoubtAPass(options, record)) {
    document = doubt->document();
  } else {
    document = {.verdict = Verdict::Passed, .message = describePass(record)};
  }
}

/// Whether like devices on other nodes can settle the first finding.
bool wantsWitness(const ResultDocument& document, const Record& record) {
  if (document.reason != reasons::kBackendUnreliable) return false;
  const auto& name = document.findings.front().details.at("kernel");
  return std::ranges::none_of(record.devices, [&](const DeviceRecord& device) {
    const auto kernel = std::ranges::find(device.kernels, name, &Kernel::name);
    return kernel != device.kernels.end() && !kernel->knownBug.empty();
  });
}

uint64_t firstWrongIteration(const Finding& finding, const Record& record) {
  uint64_t first = UINT64_MAX;
  for (const auto& ruling : record.rulings) {
    if (record.devices.at(ruling.device).kernels.at(ruling.at.kernel).name == finding.details.at("kernel"))
      first = std::min(first, ruling.at.iteration);
  }
  return first;
}

}  // namespace

ResultDocument verdictOn(const Options& options, const Record& record, const std::string& build) {
  ResultDocument document{.findings = findingsOf(decisiveRulings(record.rulings), options, record)};
  for (const auto& device : record.devices) {
    if (device.trouble) document.findings.push_back(troubleFinding(options, device));
  }
  decide(options, record, document);

  for (const auto& device : record.devices) document.devices.push_back(reportOf(device));
  document.measurements = measurementsOf(record, document.devices);
  auto setAside = record.rulings;
  std::erase_if(setAside, [](const Ruling& ruling) { return ruling.kind != Ruling::Kind::KnownBug; });
  std::ranges::move(findingsOf(setAside, options, record), std::back_inserter(document.findings));
  std::ranges::move(warningsOf(record, document.devices), std::back_inserter(document.findings));
  if (document.verdict == Verdict::Passed) document.fingerprints = fingerprintsOf(options, record, build);

  document.parameters = {{"backend", options.backend}, {"seed", std::to_string(options.seed)}};
  if (!options.fault.empty()) document.parameters["inject"] = options.fault;
  if (!record.devices.empty()) document.parameters["software"] = record.devices.front().info.software;
  document.parameters[kPlatformParameter] = shortDigest(identityOf(record, build));
  if (wantsWitness(document, record)) {
    document.parameters[kUnwitnessedParameter] = document.findings.front().device;
    document.parameters[kIterationParameter] =
        std::to_string(firstWrongIteration(document.findings.front(), record));
  }
  if (!setAside.empty())
    document.parameters[kSetAsideParameter] = record.devices.at(setAside.front().device).info.name;
  return document;
}

}  // namespace burnin::sdc
