#include "workload-images/worker/rdma/perftest.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/api/text.hpp"
#include "workload-images/worker/rdma/endpoints_json.hpp"
#include "workload-images/worker/report.hpp"

namespace burnin::worker {
namespace {

using Trouble = PerftestReport::Trouble;

// perftest leaves out the first and the last quarter.
constexpr int kBandwidthSeconds = 4;
// Enough for a median, and few enough that a very slow link is measured and not taken for a dead one.
constexpr int kLatencyRounds = 100;
constexpr int kLatencyTries = 5;
// For the ends to meet and set up, and for an adapter to give up on a dead link.
constexpr int kSlackSeconds = 60;
// About a second for each of eight tries. perftest's own 67 ms would fail a link for a moment's congestion.
constexpr auto kQueuePairTimeout = "18";

/// A network that needs these for NCCL needs them here.
constexpr std::array<std::pair<const char*, const char*>, 3> kOptionsFromNccl{
    {{"NCCL_IB_GID_INDEX", "--gid-index"}, {"NCCL_IB_TC", "--tclass"}, {"NCCL_IB_SL", "--sl"}}};

/// The same figure by the wall clock, for a run that lost its own.
double bandwidthOf(double bytes, int seconds) {
  const int margin = seconds / 4;
  return bytes / (seconds - 2 * margin) / 1e9;
}

}  // namespace

bool Transfer::brokeDown() const {
  if (trouble() != Trouble::None) return trouble() == Trouble::Transfer;
  const bool movedNothing =
      server.failure.empty() && client.failure.empty() && figure() <= 0 && hasText(client.log, "#bytes");
  return client.hung || movedNothing;
}

std::string Transfer::problem() const {
  if (trouble() != Trouble::None) return (client.report.trouble == trouble() ? client : server).report.line;
  const auto& failed = client.failure.empty() ? server : client;
  return failed.failure.empty() ? "perftest measured nothing" : "perftest " + failed.failure;
}

Inconclusive Transfer::obstacle(const std::string& place) const {
  const auto because = [&](const char* reason, std::string_view fix) {
    return Inconclusive(reason, fmt::format("{}: {}{}", place, problem(), fix), log());
  };
  switch (trouble()) {
    case Trouble::UnknownOption:
      return because(reasons::kToolMissing, "; the image needs perftest 4.5 or later");
    case Trouble::Memory:
      return because(reasons::kMemoryLockLimited, "; set pod.lockMemory: true");
    case Trouble::PortTaken:
      return because(reasons::kPortInUse, "; stop what listens there, or leave out pod.hostNetwork");
    case Trouble::Setup:
      return because(
          reasons::kRdmaUnavailable,
          "; the image needs the adapter's verbs provider, and RoCE an address in the pod's network "
          "(pod.annotations or pod.hostNetwork) or another NCCL_IB_GID_INDEX");
    case Trouble::NoPartner:
      return because(reasons::kNetworkError,
                     "; perftest's ends meet over TCP and IPv4, so check network policies");
    default:
      return because(
          client.failure.empty() && server.failure.empty() ? reasons::kNoResult : reasons::kToolFailed, "");
  }
}

std::vector<std::string> Perftest::argumentsFor(const Path& path, const End& end, Measure measure,
                                                int seconds) const {
  const bool isLatency = measure == Measure::Latency;
  std::vector<std::string> arguments;
  if (end.adapter.transport == Transport::Efa) {
    // EFA has no reliable connections, and not every model can read or write.
    arguments = {isLatency ? "ib_send_lat" : "ib_send_bw", "--connection=SRD", "--gid-index=0"};
  } else {
    // ib_write_lat would spin for ever on a dead link, where a read ends in an error.
    arguments = {isLatency ? "ib_read_lat" : "ib_write_bw",
                 fmt::format("--qp-timeout={}", kQueuePairTimeout)};
    for (const auto& [variable, option] : kOptionsFromNccl) {
      const auto value = numberIn<unsigned>(job_.variable(variable).value_or(""));
      if (value) arguments.push_back(fmt::format("{}={}", option, *value));
    }
  }
  arguments.insert(arguments.end(), {"--ib-dev=" + end.adapter.name,
                                     fmt::format("--ib-port={}", end.adapter.port), "--CPU-freq"});
  if (!isLatency) arguments.insert(arguments.end(), {"--qp=2", fmt::format("--duration={}", seconds)});
  if (isLatency) arguments.push_back(fmt::format("--iters={}", kLatencyRounds));
  if (measure == Measure::Soak) arguments.emplace_back("--bidirectional");
  if (path.memory != Memory::Host)
    arguments.push_back(fmt::format("--use_cuda={}", end.adapter.gpus.front()));
  if (path.memory == Memory::GpuByDmaBuf) arguments.emplace_back("--use_cuda_dmabuf");
  return arguments;
}

std::vector<Transfer> Perftest::run(const std::vector<Path>& paths, Measure measure, int seconds) {
  std::vector<EndpointRequest> requests(job_.nodes(), {{}, seconds + kSlackSeconds, job_.options().sysfs});
  for (int offset = 0; const auto& path : paths) {
    const auto port = fmt::format("--port={}", job_.networks()[path.server.node].firstFreePort + offset++);
    for (const auto* end : {&path.server, &path.client}) {
      auto arguments = argumentsFor(path, *end, measure, seconds);
      arguments.push_back(port);
      if (end == &path.client)
        arguments.push_back(path.server.node == end->node ? "127.0.0.1" : job_.hosts()[path.server.node]);
      printLine(fmt::format("{}: {}", job_.hosts()[end->node], fmt::join(arguments, " ")));
      requests[end->node].endpoints.push_back({arguments, end->adapter.name, end->adapter.port});
    }
  }
  std::vector<std::vector<EndpointRun>> runs;
  if (job_.isGroup()) {
    std::vector<std::string> inputs;
    std::ranges::transform(requests, std::back_inserter(inputs), formatEndpoints);
    const auto answers = job_.ask("perftest", inputs, std::chrono::seconds{seconds + kSlackSeconds});
    std::ranges::transform(answers, std::back_inserter(runs), parseEndpointRuns);
  } else {
    runs = {runEndpoints(requests.front(), job_.stop())};
  }
  std::vector<size_t> taken(runs.size());
  const auto next = [&](const End& end) { return runs.at(end.node).at(taken.at(end.node)++); };
  std::vector<Transfer> transfers;
  for (const auto& path : paths) {
    auto& transfer = transfers.emplace_back(Transfer{next(path.server), next(path.client)});
    if (auto& report = transfer.client.report; report.figure <= 0 && measure != Measure::Latency)
      report.figure = bandwidthOf(report.bytes, seconds) * (measure == Measure::Soak ? 2 : 1);
    printLine(transfer.trouble() == Trouble::UnknownOption ? transfer.problem()
              : transfer.passed()                          ? transfer.client.log
                                                           : transfer.log());
  }
  return transfers;
}

std::vector<Memory> Perftest::memoriesFor(const Path& path) const {
  if (job_.options().devices == 0 || lacksCuda_ || path.client.adapter.gpus.empty()) return {Memory::Host};
  if (workingGpuMemory_) return {*workingGpuMemory_, Memory::Host};
  return {Memory::GpuByPeermem, Memory::GpuByDmaBuf, Memory::Host};
}

Transfer Perftest::bandwidth(Path& path) {
  Transfer transfer;
  std::string gpuProblem;
  for (const auto memory : memoriesFor(path)) {
    if (lacksCuda_ && memory != Memory::Host) continue;
    path.memory = memory;
    transfer = run({path}, Measure::Bandwidth, kBandwidthSeconds).front();
    if (transfer.passed() || transfer.lostPort() || memory == Memory::Host) break;
    lacksCuda_ = memory == Memory::GpuByPeermem && transfer.trouble() == Trouble::UnknownOption;
    if (gpuProblem.empty() && !lacksCuda_) gpuProblem = transfer.problem();
  }
  if (!transfer.passed()) return transfer;
  if (path.memory != Memory::Host) {
    workingGpuMemory_ = path.memory;
  } else if (!gpuProblem.empty()) {
    const auto& [node, adapter] = path.client;
    warnings_.emplace(node,
                      Finding{adapter.shortName(), reasons::kNoGpuDirect,
                              fmt::format("it works with the host's memory but not with gpu{}'s ({}); load "
                                          "nvidia-peermem or the open kernel modules, and turn PCIe ACS off",
                                          adapter.gpus.front(), gpuProblem),
                              Severity::Warn});
  }
  return transfer;
}

Transfer Perftest::latency(Path path) {
  path.memory = Memory::Host;
  for (int tries = 1;; ++tries) {
    auto transfer = run({path}, Measure::Latency, 0).front();
    const bool lostFigure =
        !transfer.passed() && transfer.trouble() == Trouble::Calibration && !transfer.lostPort();
    if (!lostFigure || tries == kLatencyTries) return transfer;
  }
}

std::vector<Transfer> Perftest::soak(const std::vector<Path>& paths, std::chrono::seconds duration) {
  return run(paths, Measure::Soak, static_cast<int>(duration.count()));
}

std::string Perftest::memoryUsed() const {
  if (lacksCuda_) return "host, as this perftest has no CUDA";
  if (!workingGpuMemory_) return "host";
  return warnings_.empty() ? "GPU" : "GPU and host";
}

void Perftest::noteMemory(ResultDocument& document) const {
  document.parameters["memory"] = memoryUsed();
  if (lacksCuda_)
    document.message += "; it ran through host memory, not the GPUs', as this perftest has no CUDA";
}

std::vector<Finding> Perftest::warningsFor(size_t node) const {
  std::vector<Finding> warnings;
  for (const auto& [owner, warning] : warnings_) {
    if (owner == node) warnings.push_back(warning);
  }
  return warnings;
}

std::string labelOf(const Adapter& adapter) {
  return adapter.guid.empty() ? adapter.shortName()
                              : fmt::format("{} (GUID {})", adapter.shortName(), adapter.guid);
}

DeviceReport deviceOf(const Adapter& adapter) {
  return {.name = adapter.shortName(),
          .model = adapter.model,
          .uuid = adapter.guid,
          .pciAddress = adapter.function};
}

}  // namespace burnin::worker
