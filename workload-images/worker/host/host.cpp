#include "workload-images/worker/host/host.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "machine/system/environment.hpp"
#include "machine/system/files.hpp"
#include "workload-images/worker/host/disk.hpp"
#include "workload-images/worker/host/memory_speed.hpp"
#include "workload-images/worker/host/memory_stress.hpp"

namespace burnin::worker {
namespace {

using namespace std::chrono_literals;

std::string hostTool(const std::string& name) {
  const auto path = findOnPath(name);
  if (!path) throw Inconclusive(reasons::kToolMissing, name + " is not on PATH; the tools image has it");
  return *path;
}

/// A failure stands over a doubt, and that over a pass. Memory, which comes later, can also spoil a file.
void addStage(ResultDocument& whole, ResultDocument stage) {
  if (stage.verdict == Verdict::Failed) {
    stage.reason = stage.findings.front().reason;
    stage.message = stage.findings.front().message;
  }
  const bool decides = stage.verdict == Verdict::Failed || whole.verdict == Verdict::Passed;
  whole.findings.insert(decides ? whole.findings.begin() : whole.findings.end(), stage.findings.begin(),
                        stage.findings.end());
  whole.devices.insert(whole.devices.end(), stage.devices.begin(), stage.devices.end());
  whole.measurements.merge(stage.measurements);
  if (!decides) return;
  whole.verdict = stage.verdict;
  whole.reason = std::move(stage.reason);
  whole.message = std::move(stage.message);
  whole.log = std::move(stage.log);
}

Finding untestedPart(std::string device, std::string message) {
  return {std::move(device), reasons::kHostUntested, std::move(message), Severity::Warn};
}

/// After the stress, which has pushed the page cache out of the way.
ResultDocument measureNodes(const HostOptions& options, const Stop& stop) {
  ResultDocument document{.verdict = Verdict::Passed};
  for (const auto& share : planMemoryNow(options)) {
    const auto& device = document.devices.emplace_back(DeviceReport{
        .name = share.node.name(),
        .measurements = measureMemory(share, std::clamp<Duration>(options.duration / 20, 150ms, 3s), stop)});
    if (device.measurements.empty()) {
      document.findings.push_back(untestedPart(device.name,
                                               "its speed was not measured, as the kernel gave memory of "
                                               "another node; SYS_NICE lets the pod insist"));
    }
  }
  for (const auto& node : readNumaNodes(options.sysfs)) {
    if (node.cpus.empty() || std::ranges::count(document.devices, node.name(), &DeviceReport::name) > 0)
      continue;
    document.findings.push_back(untestedPart(
        node.name(), "its speed was not measured, as the pod has no CPU or too little free memory there"));
  }
  return document;
}

void warnOfLowCoverage(ResultDocument& document, uint64_t availableBytes, int percent) {
  const auto asked = static_cast<double>(availableBytes) / kGibibyte * percent / 100;
  const auto tested = document.measurements.at("memoryTestedGib");
  if (2 * tested >= asked) return;
  document.findings.push_back(untestedPart(
      "", fmt::format(
              "the stress covered {:.3g} GiB of the {:.3g} GiB asked for; drop the page cache, stop other "
              "work, or give the pod SYS_NICE and CPUs on every socket",
              tested, asked)));
}

std::string passMessage(const ResultDocument& document) {
  const auto folders = std::ranges::count_if(document.devices, [](const DeviceReport& device) {
    return device.measurements.contains("bandwidthDiskRead");
  });
  return fmt::format("no wrong value in {:.1f} GiB of memory; folders verified: {}",
                     document.measurements.at("memoryTestedGib"), folders);
}

}  // namespace

ResultDocument runHost(HostOptions options, const Stop& stop, Watch& watch) {
  const auto started = Clock::now();
  // Debian's stressapptest spreads over its parent's CPUs, not its own. So each needs a parent that stays on
  // its NUMA node, and timeout, with no limit, is one that passes on how its child ended.
  const Command stressapptest{{hostTool("timeout"), "0", hostTool("stressapptest")}};
  const auto fio = hostTool("fio");
  if (const auto scratch = variableOrEmpty("TMPDIR"); options.folders.empty())
    options.folders = {scratch.empty() ? "/tmp" : scratch};

  ResultDocument document{.verdict = Verdict::Passed};
  if (!options.fault.empty()) document.parameters["inject"] = options.fault;
  const auto run = [&](const auto& stage) {
    addStage(document, documentOf([&] {
               stop.throwIfDue();
               return stage();
             }));
    if (document.verdict == Verdict::Failed) watch.reportOnCrash(document);
  };
  for (const auto& folder : options.folders) {
    const DiskTest test{fio,
                        folder,
                        options.duration / 5 / std::ssize(options.folders),
                        options.fault == kDiskFault && document.verdict != Verdict::Failed,
                        options.sysfs,
                        options.keptFreePercent};
    run([&] { return testDisk(test, stop); });
  }
  // A slow disk does not take the memory's time.
  const auto end = std::max(started + options.duration, Clock::now() + options.duration / 2);
  const auto availableBytes = freeMemory(readNumaNodes(options.sysfs));
  run([&] { return stressMemory(stressapptest, options, end, stop); });
  if (document.verdict == Verdict::Passed && !options.fault.empty())
    addStage(document, Inconclusive(reasons::kFaultMissed, "the injected fault went unnoticed").document());
  if (document.verdict == Verdict::Passed) run([&] { return measureNodes(options, stop); });
  if (document.verdict == Verdict::Passed) {
    warnOfLowCoverage(document, availableBytes, options.memoryPercent);
    document.message = passMessage(document);
  }
  document.measurements["seconds"] = secondsSince(started);
  return document;
}

}  // namespace burnin::worker
