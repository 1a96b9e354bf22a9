#include "workload-images/worker/ranks/ranks.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "core/api/reasons.hpp"
#include "machine/system/cpus.hpp"
#include "machine/system/environment.hpp"
#include "machine/system/files.hpp"
#include "machine/system/memory_policy.hpp"
#include "machine/system/process.hpp"
#include "workload-images/worker/network/adapters.hpp"
#include "workload-images/worker/ranks/plan_json.hpp"
#include "workload-images/worker/report.hpp"

namespace burnin::worker {
namespace {

namespace fs = std::filesystem;

constexpr auto kRecordExtension = ".record";
constexpr std::string_view kRefusal = "burnin-worker rank: ";
constexpr std::string_view kCannotRunPrefix = "cannot run the program ";

fs::path ranksFolder(const fs::path& folder) { return folder / "burnin-ranks"; }

fs::path planFile(const fs::path& folder) { return ranksFolder(folder) / "plan"; }

CpuSet currentCpus() {
  const auto cpus = allowedCpus();
  return {cpus.begin(), cpus.end()};
}

struct Survey {
  PodLayout pod;
  RdmaFabric fabric;
};

Survey surveyPod(const PlanRequest& request, const Stop& stop) {
  const auto adapters = readAdapters(request.sysfs);
  const bool readsMatrix = needsMatrix(request) || (request.devices > 0 && !adapters.empty());
  PodLayout pod{readsMatrix ? readNodeMatrix(stop) : MatrixReading{}, currentCpus(), allowedMemoryNodes()};
  stop.throwIfDue();
  auto& topology = pod.matrix.topology;
  if (topology) takeCpusFromSysfs(*topology, request.sysfs);
  auto fabric = chooseFabric(adapters, topology ? &*topology : nullptr, request.devices);
  const bool hasLiveFabric = fabric.dedicated && std::ranges::any_of(fabric.rails, &Adapter::active);
  for (const auto& adapter : adapters) {
    // libfabric finds each GPU's EFA devices itself.
    if (!adapter.isUsable() || adapter.transport == Transport::Efa) continue;
    pod.ports[adapter.portName()] =
        std::ranges::count(fabric.rails, adapter.portName(), &Adapter::portName) > 0;
    if (hasLiveFabric && adapter.transport != fabric.rails.front().transport) pod.hasUnlikePorts = true;
  }
  return {std::move(pod), std::move(fabric)};
}

/// With UCX_TLS=tcp, an RDMA port as its only device would leave UCX without a transport.
bool ucxUsesTcp() {
  const auto transports = variableOrEmpty("UCX_TLS");
  return !transports.starts_with('^') && hasText(transports, "tcp");
}

void setVariables(const NodePlan& plan, const RankPlace& place) {
  const auto set = [](const char* name, const std::string& value, bool overUsers) {
    if (!value.empty()) setenv(name, value.c_str(), overUsers ? 1 : 0);
  };
  if (!plan.gpus.empty()) {
    // CUDA's own order is by speed, but the matrix and the health watch go by the bus.
    set("CUDA_DEVICE_ORDER", "PCI_BUS_ID", true);
    set("CUDA_VISIBLE_DEVICES", fmt::format("{}", fmt::join(plan.gpus, ",")), true);
  }
  set("OMP_PLACES", place.ompPlaces, false);
  const bool listed = !plan.request.affinities.nics.empty();
  if (listed || !ucxUsesTcp()) set("UCX_NET_DEVICES", place.port, listed);
  // NCCL finds each GPU's NIC among these itself. The "=" asks for an exact match: mlx5_1 is not mlx5_10.
  if (!plan.ncclPorts.empty()) set("NCCL_IB_HCA", fmt::format("={}", fmt::join(plan.ncclPorts, ",")), false);
  if (plan.request.rail >= 0 && !place.port.empty()) set("NCCL_IB_HCA", "=" + place.port, true);
}

void bind(const NodePlan& plan, const RankPlace& place) {
  if (!place.cpus.empty()) pinThisThread(place.cpus);
  if (place.memoryNodes.empty()) return;
  const bool listed = !plan.request.affinities.memory.empty();
  if (!setMemoryNodes(place.memoryNodes, listed ? MemoryPolicy::Bind : MemoryPolicy::Prefer) && listed) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot bind memory to node " + formatList(place.memoryNodes));
  }
}

/// Read back from the kernel and the environment, not from the plan.
ResultDocument recordOf(const NodePlan& plan, const RankPlace& place) {
  const auto cpus = currentCpus();
  const auto memory = currentMemoryNodes();
  const auto nic = variableOrEmpty(plan.request.rail >= 0 ? "NCCL_IB_HCA" : "UCX_NET_DEVICES");
  // A rank with fewer peers than there are GPUs may use any of them.
  const bool hasOwnGpu = plan.ranks.size() >= plan.gpus.size();
  std::string text;
  if (!place.gpu.empty())
    text = fmt::format("gpu {} ", hasOwnGpu ? place.gpu : variableOrEmpty("CUDA_VISIBLE_DEVICES"));
  text += "cpus " + formatList(cpus);
  if (!memory.empty()) text += " memory " + formatList(memory);
  if (!nic.empty()) text += " nic " + nic.substr(nic.starts_with('=') ? 1 : 0);

  ResultDocument record{.verdict = Verdict::Passed,
                        .parameters = {{fmt::format("rank{}", place.number), text}}};
  if (hasOwnGpu && numberIn<int>(place.gpu) && place.number < plan.request.gpusInUse()) {
    DeviceReport gpu{
        .name = "gpu" + place.gpu,
        .measurements = {{"rank", place.number}, {"rankCpus", cpus.size()}, {"rankFirstCpu", *cpus.begin()}}};
    if (!memory.empty()) gpu.measurements["rankMemoryNode"] = *memory.begin();
    record.devices.push_back(std::move(gpu));
  }
  return record;
}

void takePlace(const fs::path& folder, std::vector<std::string>& program) {
  const auto plan = parsePlan(readFile(planFile(folder)));
  const auto rank = numberIn<size_t>(variableOrEmpty("OMPI_COMM_WORLD_LOCAL_RANK")).value_or(0);
  if (rank >= plan.ranks.size()) {
    throw std::runtime_error(
        fmt::format("mpirun started more than the {} planned for this node", plan.ranks.size()));
  }
  const auto& place = plan.ranks[rank];
  setVariables(plan, place);
  bind(plan, place);
  if (const auto& flag = plan.request.gpuListFlag; !flag.empty()) {
    program.insert(program.end(), {flag, fmt::format("{}", fmt::join(plan.gpus, ":"))});
  }
  keepRecord(folder, std::to_string(place.number), recordOf(plan, place));
}

void addRecord(ResultDocument& document, const ResultDocument& record) {
  // The launcher's doubt about this node. A launcher that is this node has blamed a partner for it.
  if (!record.reason.empty() &&
      (document.verdict == Verdict::Passed || document.reason == reasons::kPartnerFailed)) {
    document.verdict = Verdict::Inconclusive;
    document.reason = record.reason;
    document.message = record.message;
  }
  document.parameters.insert(record.parameters.begin(), record.parameters.end());
  document.findings.insert(document.findings.end(), record.findings.begin(), record.findings.end());
  for (const auto& device : record.devices) {
    auto own = std::ranges::find(document.devices, device.name, &DeviceReport::name);
    if (own == document.devices.end()) own = document.devices.insert(own, device);
    own->measurements.insert(device.measurements.begin(), device.measurements.end());
  }
}

}  // namespace

std::optional<Inconclusive> refusalIn(std::string_view line) {
  const std::string message{textAfter(line, kRefusal)};
  if (message.empty()) return std::nullopt;
  if (!message.starts_with(kCannotRunPrefix))
    return Inconclusive(reasons::kLaunchFailed, "cannot start a rank: " + message);
  return Inconclusive(reasons::kToolMissing, message + "; the image may lack its interpreter or loader");
}

void planThisNode(const PlanRequest& request, const fs::path& folder, const Stop& stop) {
  const auto pod = surveyPod(request, stop).pod;
  fs::create_directories(ranksFolder(folder));
  replaceFile(planFile(folder), formatPlan(planNode(request, pod)));
}

NodeNetwork networkOfThisNode(PlanRequest request, const Stop& stop) {
  // Only the GPUs and the NICs matter here.
  request.pin = false;
  request.ranks = static_cast<int>(std::max<size_t>(request.affinities.nics.size(), 1));
  if (request.devices > 0) request.ranks = std::min(request.ranks, request.gpusInUse());
  request.affinities.cpus = request.affinities.memory = {};
  auto [pod, fabric] = surveyPod(request, stop);
  const auto plan = planNode(request, pod);
  std::vector<int> gpus;
  for (const auto& gpu : plan.gpus) {
    if (const auto index = numberIn<int>(gpu)) gpus.push_back(*index);
  }
  std::set<std::string> listed;
  for (const auto& rank : plan.ranks) {
    if (!rank.port.empty()) listed.insert(rank.port);
  }
  return examineNetwork(std::move(fabric), gpus, listed);
}

void keepRecord(const fs::path& folder, const std::string& name, const ResultDocument& record) {
  fs::create_directories(ranksFolder(folder));
  replaceFile(ranksFolder(folder) / (name + kRecordExtension), formatDocument(record));
}

void becomeRank(const fs::path& folder, std::vector<std::string> program) {
  try {
    takePlace(folder, program);
    // The worker ignores it, and a program would inherit that.
    std::signal(SIGPIPE, SIG_DFL);
    execv(program.front().c_str(), pointersTo(program).data());
    throw std::system_error(errno, std::generic_category(), std::string{kCannotRunPrefix} + program.front());
  } catch (const std::exception& error) {
    printLine(std::string{kRefusal} + error.what());
    _exit(kExitInconclusive);
  }
}

ResultDocument withRanks(ResultDocument document, const fs::path& folder) {
  if (!fs::exists(ranksFolder(folder))) return document;
  const auto plan = fs::exists(planFile(folder)) ? parsePlan(readFile(planFile(folder))) : NodePlan{};
  for (const auto& [device, reason, message] : plan.warnings) {
    document.findings.push_back({device, reason, message, Severity::Warn});
  }
  const std::set<fs::path> files(fs::directory_iterator{ranksFolder(folder)}, {});
  for (const auto& file : files) {
    if (file.extension() == kRecordExtension) addRecord(document, parseDocument(readFile(file)));
  }
  return document;
}

void forgetRanks(const fs::path& folder) { fs::remove_all(ranksFolder(folder)); }

}  // namespace burnin::worker
