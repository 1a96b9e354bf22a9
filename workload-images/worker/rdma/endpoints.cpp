#include "workload-images/worker/rdma/endpoints.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <utility>

#include "core/api/text.hpp"
#include "machine/system/cpus.hpp"
#include "machine/system/files.hpp"
#include "machine/system/process.hpp"
#include "workload-images/worker/health/sysfs.hpp"
#include "workload-images/worker/network/adapters.hpp"

namespace burnin::worker {
namespace {

constexpr Duration kLookPeriod = std::chrono::milliseconds{250};
// All of a node's runs travel to the launcher in one line, which is cut at 64 KiB.
constexpr size_t kAllLogsBytes = 12000;

/// One endpoint while it runs, and its port.
class RunningEndpoint {
 public:
  RunningEndpoint(const Endpoint& endpoint, const std::string& sysfs, const std::vector<PortReading>& ports)
      : portName_(fmt::format("{}/{}", endpoint.adapter, endpoint.port)),
        command_{endpoint.arguments, {{"CUDA_DEVICE_ORDER", "PCI_BUS_ID"}}},
        near_(cpusNear(sysfs, endpoint.adapter)),
        before_(portIn(ports).counters) {
    auto& program = command_.arguments.at(0);
    const auto path = findOnPath(program);
    if (!path)
      throw Inconclusive(reasons::kToolMissing, program + " is not on PATH; the image must have perftest");
    program = *path;
    start();
  }

  /// Returns whether it has ended.
  bool attend(const std::vector<PortReading>& ports) {
    const bool wasDown = std::exchange(run_.portIsDown, portIn(ports).state != PortState::Active);
    if (run_.portIsDown && !wasDown) ++run_.flaps;
    if (!process_->exitStatus()) return false;
    if (reader_.report().trouble != PerftestReport::Trouble::NoPartner) return true;
    refused_ = reader_.report();
    start();
    return false;
  }

  EndpointRun finish(const std::vector<PortReading>& ports) {
    const auto exit = process_->exitStatus();
    run_.hung = !exit;
    if (!exit || !exit->succeeded()) run_.failure = exit ? exit->describe() : "did not end";
    process_->terminate();
    run_.report = reader_.report();
    // Only a try that has just begun says nothing of its own.
    if (!exit && refused_ && Clock::now() - started_ < 8 * kLookPeriod) run_.report = *refused_;
    run_.log = process_->logTail();
    for (const auto& [name, counter] : portIn(ports).counters) {
      const auto earlier = before_.contains(name) ? before_.at(name).value : counter.value;
      // Somebody may have cleared it.
      const auto growth = counter.value - std::min(earlier, counter.value);
      if (name == kLinkDowned) {
        run_.flaps = std::max(run_.flaps, growth);
      } else {
        run_.errors += growth;
        run_.hasCounters = true;
      }
    }
    return run_;
  }

 private:
  PortReading portIn(const std::vector<PortReading>& ports) const {
    const auto found =
        std::ranges::find(ports, portName_, [](const auto& port) { return port.identity.name; });
    return found != ports.end() ? *found : PortReading{};
  }

  /// A child inherits the CPUs, and its buffers then lie near the adapter, as they do on every peer.
  void start() {
    const auto allowed = allowedCpus();
    CpuSet cpus;
    std::ranges::set_intersection(allowed, near_, std::inserter(cpus, cpus.end()));
    if (cpus.size() > 1) pinThisThread(cpus);
    reader_ = {};
    started_ = Clock::now();
    process_.emplace(command_, [this](std::string_view line) { reader_.read(line); });
    pinThisThread(CpuSet(allowed.begin(), allowed.end()));
  }

  std::string portName_;
  Command command_;
  CpuSet near_;
  std::map<std::string, PortCounter> before_;
  PerftestLogReader reader_;
  std::optional<PerftestReport> refused_;
  Clock::time_point started_;
  EndpointRun run_;
  std::optional<Process> process_;
};

}  // namespace

std::vector<EndpointRun> runEndpoints(const EndpointRequest& request, const Stop& stop) {
  auto ports = readPorts(request.sysfs, true);
  std::list<RunningEndpoint> running;
  for (const auto& endpoint : request.endpoints) running.emplace_back(endpoint, request.sysfs, ports);
  const auto deadline = Clock::now() + std::chrono::seconds{request.limitSeconds};
  for (size_t ended = 0; ended < running.size() && Clock::now() < deadline;) {
    stop.throwIfDue();
    Process::serviceFor(kLookPeriod);
    ports = readPorts(request.sysfs, false);
    ended = 0;
    for (auto& endpoint : running) ended += endpoint.attend(ports) ? 1 : 0;
  }
  ports = readPorts(request.sysfs, true);
  std::vector<EndpointRun> runs;
  runs.reserve(running.size());
  for (auto& endpoint : running) {
    auto& log = runs.emplace_back(endpoint.finish(ports)).log;
    log = tail(log, kAllLogsBytes / running.size());
  }
  return runs;
}

}  // namespace burnin::worker
