#include "cli/topo/topo.hpp"

#include <algorithm>

#include "cli/input/source.hpp"
#include "cli/output/console.hpp"
#include "cli/topo/report.hpp"
#include "core/api/text.hpp"
#include "core/topology/matrix_reader.hpp"
#include "machine/gpu/matrix.hpp"
#include "machine/system/cpus.hpp"
#include "machine/system/environment.hpp"
#include "machine/system/files.hpp"
#include "machine/system/process.hpp"
#include "machine/system/stop.hpp"

namespace burnin::cli {
namespace {

constexpr size_t kMaxMatrixMebibytes = 16;
constexpr std::chrono::minutes kDriverTimeout{2};

Source askNvidiaSmi() {
  const auto program = findOnPath("nvidia-smi");
  if (!program) {
    throw UsageError(
        "nvidia-smi is not on PATH; give a file with the output of 'nvidia-smi topo -m', or - to read "
        "standard input");
  }
  Source source{.name = "nvidia-smi topo -m"};
  stopOnSignals();
  Stop stop(kDriverTimeout);
  stop.startClock();
  const Process process({.arguments = {*program, "topo", "-m"}},
                        [&](std::string_view line) { source.bytes.append(line) += '\n'; });
  while (!process.exitStatus()) {
    if (const auto cause = stop.cause())
      throw std::runtime_error(source.name + " did not finish: " + cause->what());
    if (source.bytes.size() > kMaxMatrixMebibytes << 20U) {
      throw UsageError(source.name + " printed more than the limit of " +
                       std::to_string(kMaxMatrixMebibytes) + " MiB");
    }
    Process::serviceAll(kTick);
  }
  if (!process.exitStatus()->succeeded()) {
    throw UsageError(source.name + " " + process.exitStatus()->describe() + "\n" + tail(source.bytes, 500));
  }
  return source;
}

Topology topologyIn(const Source& source) {
  try {
    return readMatrix(source.bytes);
  } catch (const std::invalid_argument& error) {
    throw UsageError(source.name + ": " + printable(error.what()));
  }
}

std::vector<int> chooseGpus(const Topology& topology, const TopoOptions& options) {
  const auto all = topology.allGpus();
  const auto available = options.available.value_or(std::set(all.begin(), all.end()));
  try {
    return pickGpus(topology, options.pick.value_or(std::ssize(available)), options.policy, available);
  } catch (const std::invalid_argument& error) {
    throw UsageError(error.what());
  }
}

}  // namespace

ExitCode topo(const TopoOptions& options) {
  auto plan = options.plan;
  if (plan.cpuset && plan.cpuset->empty()) throw UsageError("--cpuset has no CPU");
  if (!options.file && !plan.cpuset) {
    const auto allowed = allowedCpus();
    plan.cpuset.emplace(allowed.begin(), allowed.end());
  }
  TopoReport report{
      topologyIn(options.file ? readSource(*options.file, kMaxMatrixMebibytes) : askNvidiaSmi())};
  if (!options.file) {
    const auto sysfs = variableOrEmpty("BURNIN_SYSFS");
    takeCpusFromSysfs(report.topology, sysfs.empty() ? "/sys" : sysfs);
  }
  if (std::ranges::any_of(report.topology.affinities, &GpuAffinity::mayBeCut)) {
    report.notes.push_back(std::string{"nvidia-smi may have cut the lists of CPUs short; "} +
                           (plan.cpuset ? "they are continued to the end of the cpuset"
                                        : "give all of the node's CPUs with --cpuset to continue them"));
  }
  const auto gpus = chooseGpus(report.topology, options);
  if (options.pick) report.picked = gpus;
  report.ranks = planRanks(report.topology, gpus, plan);
  (options.format == Format::Json ? printTopoAsJson : printTopo)(report);
  return ExitCode::Passed;
}

PlacementPolicy parsePolicy(const std::string& name) {
  if (name == "pack") return PlacementPolicy::Pack;
  if (name == "spread") return PlacementPolicy::Spread;
  throw std::invalid_argument("'" + name + "' is neither pack nor spread");
}

}  // namespace burnin::cli
