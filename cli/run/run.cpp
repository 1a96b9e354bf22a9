#include "cli/run/run.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>
#include <csignal>
#include <sstream>

#include "cli/cluster/stored.hpp"
#include "cli/output/file.hpp"
#include "cli/output/words.hpp"
#include "cli/run/driver.hpp"
#include "core/api/digest.hpp"
#include "core/api/reasons.hpp"
#include "core/kinds/kind_list.hpp"
#include "machine/gpu/gpus.hpp"
#include "machine/gpu/nvml.hpp"

namespace burnin::cli {
namespace {

std::string hostName() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

void stopOnSignalsButNohup() {
  const bool underNohup = std::signal(SIGHUP, SIG_IGN) == SIG_IGN;
  stopOnSignals();
  if (underNohup) std::signal(SIGHUP, SIG_IGN);
}

/// Unlike gpusFromNvml, this includes a GPU that does not answer, so that the worker gets to fail it.
std::vector<burnin::Gpu> installedGpus() {
  try {
    const Nvml library;
    unsigned count = 0;
    library.require(nvml::kCount, &count);
    std::vector<burnin::Gpu> gpus;
    for (unsigned index = 0; index < count; ++index) {
      nvml::Device device = nullptr;
      if (library.call(nvml::kByIndex, index, &device) != nvml::Status::NoPermission) gpus.emplace_back();
    }
    return gpus;
  } catch (const std::runtime_error& error) {
    throw nvmlUnavailable(error.what());
  }
}

/// At least one, or it throws Inconclusive.
int countGpus(const CampaignSpec& spec) {
  const auto& nodes = spec.nodes;
  const auto isCustom = [](const Step& step) { return step.test->kind->name() == "custom"; };
  if (hasOtherDevices(spec) && nodes.expectedDevices && std::ranges::all_of(spec.steps, isCustom)) {
    return *nodes.expectedDevices;
  }
  if (!nodes.resource.starts_with(defaults::kNodesResource)) {
    throw Inconclusive(reasons::kUnsupportedResource,
                       fmt::format("without a cluster, nothing can count {}", nodes.resource));
  }
  const auto gpus = requireGpus(0, installedGpus, Stop{});
  if (gpus.empty()) throw Inconclusive(reasons::kNoDevices, "NVML shows no GPU on this machine");
  return static_cast<int>(gpus.size());
}

void testThisMachine(const LocalCampaign& campaign, WorkerPlace worker, Progress& progress, Outcome& outcome,
                     RunReport& report) {
  const auto& spec = *campaign.spec;
  if (spec.steps.empty()) {
    outcome.cause = {reasons::kNothingToRun, "every test needs several nodes"};
    return;
  }
  worker.program = findWorker(worker.program);
  stopOnSignalsButNohup();
  try {
    if (!spec.nodes.resource.empty()) outcome.gpus = countGpus(spec);
  } catch (const Inconclusive& error) {
    outcome.cause = {error.document().reason, error.what()};
    return;
  }
  for (size_t i = 0; i < spec.steps.size(); ++i) {
    const auto& test = *spec.steps[i].test;
    if (test.medium != Medium::NVLink && test.kind->appliesTo({.devices = outcome.gpus}, 1)) continue;
    auto& skipped = outcome.tests.at(i).document;
    skipped.reason = reasons::kNotApplicable;
    skipped.message = "it has nothing to test on this machine alone";
  }
  drive(campaign, worker, progress, outcome, report);
}

std::map<std::string, std::string> containersIn(const std::vector<std::string>& flags) {
  std::vector<std::string> known;
  std::ranges::transform(kKinds, std::back_inserter(known), [](const auto& kind) { return kind.first; });
  std::map<std::string, std::string> containers;
  for (const auto& flag : flags) {
    const auto equals = flag.find('=');
    if (equals == 0 || equals == std::string::npos ||
        flag.find_first_not_of(" \t", equals + 1) == std::string::npos)
      throw UsageError("--container takes KINDS=COMMAND, such as 'hpl,nccl=apptainer exec --nv hpc.sif'");
    std::istringstream kinds(flag.substr(0, equals));
    for (std::string kind; std::getline(kinds, kind, ',');) {
      if (std::ranges::count(known, kind) == 0)
        throw UsageError(
            printable(fmt::format("--container: '{}' is none of the kinds {}", kind, joined(known, ", "))));
      containers[kind] = flag.substr(equals + 1);
    }
  }
  return containers;
}

std::string hintFor(const std::string& reason) {
  if (reason == reasons::kNvmlUnavailable || reason == reasons::kNvmlHung || reason == reasons::kNoDevices) {
    return "check that nvidia-smi lists the GPUs, or set spec.nodes.resource to none to test the CPUs";
  }
  if (reason == reasons::kUnsupportedResource)
    return "set spec.nodes.resource to nvidia.com/gpu, or to none for the CPUs; for custom tests of other "
           "devices, give spec.nodes.expectedDevices";
  if (reason == reasons::kNothingToRun) return "add 1 to groups.sizes, or apply the campaign to a cluster";
  if (reason == reasons::kNothingToTest) return "nccl needs two GPUs or more, and dcgm needs one";
  if (reason == reasons::kToolMissing)
    return "no image is used here; install the tool, or give --container for its kind of test";
  return "";
}

/// Machines' answers can be compared only if they had the same data.
uint32_t seedOfTheDay(const std::string& campaign) {
  return static_cast<uint32_t>(digest(campaign + formatTime(wallTime()).substr(0, 10)));
}

}  // namespace

ExitCode run(const RunOptions& options) {
  const auto host = options.node.empty() ? hostName() : options.node;
  const auto containers = containersIn(options.containers);
  const auto file = readCampaignFile(options.file, options.campaign);
  const auto campaign = forThisMachine(file, host, !options.node.empty());
  std::ranges::for_each(options.reports, requireWritable);
  Outcome outcome{.campaign = campaign.name,
                  .node = host,
                  .seed = options.seed.value_or(seedOfTheDay(campaign.name)),
                  .notes = campaign.notes,
                  .leftOut = campaign.leftOut};
  for (const auto& step : campaign.spec->steps) outcome.tests.push_back({.name = step.test->name});

  std::ranges::for_each(outcome.notes, printNote);
  Progress progress(options.verbose);
  RunReport report{file, campaign};
  testThisMachine(campaign, {options.worker, containers}, progress, outcome, report);
  outcome.hint = hintFor(outcome.cause.reason);
  options.format == Format::Json ? printOutcomeAsJson(outcome, report.saved(outcome)) : printOutcome(outcome);
  if (!options.reports.empty()) report.write(outcome, options.reports);
  return exitCodeOf(outcome.verdict);
}

}  // namespace burnin::cli
