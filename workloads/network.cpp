#include "workloads/network.hpp"

#include "core/api/digest.hpp"
#include "core/api/json_fields.hpp"
#include "core/campaign/model/platforms.hpp"

namespace burnin::workloads {
namespace {

constexpr int kUsualSshPort = 2222;
// Below the ranges of NodePorts and of outgoing connections.
constexpr int kLowestHostPort = 20000;
constexpr int kHostPorts = 10000;

void addArguments(nlohmann::json& container, std::initializer_list<std::string> words) {
  for (const auto& word : words) container["args"].push_back(word);
}

/// How much of the fabric the run has to use.
void demandFabric(nlohmann::json& container, const CreateWorkload& workload) {
  const auto& asks = workload.test().asks;
  if (workload.attachments.hasRdma) addArguments(container, {"--needs-rdma"});
  if (asks.rdmaCount) addArguments(container, {"--fabric", asks.wantsTcp() ? "none" : "some"});
  if (const auto nvlink = workload.attachments.nvlink; nvlink != Nvlink::Absent)
    addArguments(container, {"--nvlink", nvlink == Nvlink::Required ? "require" : "off"});
}

void askForAdapters(nlohmann::json& resources, const Attachments& attachments) {
  for (const auto* bound : {"limits", "requests"}) {
    for (const auto& [name, count] : attachments.adapters) resources[bound][name] = count;
  }
  if (attachments.hugeMebibytes == 0 || resources["limits"].contains(kHugePages)) return;
  for (const auto* bound : {"limits", "requests"})
    resources[bound][kHugePages] = std::to_string(attachments.hugeMebibytes) + "Mi";
  // The API server takes huge pages only beside CPUs or memory.
  if (!resources["limits"].contains("memory")) resources["requests"].emplace("memory", "1Mi");
}

/// The kernel shows a port's error counters only in the network namespace of its device.
void showHostCounters(nlohmann::json& podSpec) {
  constexpr const char* kFolder = "/burnin-host-sys";
  podSpec["volumes"].push_back({{"name", "burnin-host-sys"}, {"hostPath", {{"path", "/sys"}}}});
  auto& container = podSpec["containers"][0];
  container["volumeMounts"].push_back(
      {{"name", "burnin-host-sys"}, {"mountPath", kFolder}, {"readOnly", true}});
  container["env"].push_back({{"name", "BURNIN_HOST_SYSFS"}, {"value", kFolder}});
}

}  // namespace

int sshPortOf(const CreateWorkload& workload) {
  if (!workload.test().asks.hostNetwork) return kUsualSshPort;
  return kLowestHostPort + static_cast<int>(digest(workload.run.name) % kHostPorts);
}

void addCapability(nlohmann::json& container, const char* name) {
  auto& added = container["securityContext"]["capabilities"]["add"];
  if (std::find(added.begin(), added.end(), name) == added.end()) added.push_back(name);
}

nlohmann::json sharedMemoryFor(const PodAsks& asks) {
  nlohmann::json emptyDir{{"medium", "Memory"}};
  if (!asks.sharedMemory.empty()) emptyDir["sizeLimit"] = asks.sharedMemory;
  return emptyDir;
}

void joinNetwork(nlohmann::json& podSpec, const CreateWorkload& workload, bool occupiesNode) {
  auto& container = podSpec["containers"][0];
  const auto& asks = workload.test().asks;
  const auto& attachments = workload.attachments;
  const bool hasOwnPort = asks.hostNetwork && workload.nodes.size() > 1;
  const auto port = sshPortOf(workload);
  demandFabric(container, workload);
  if (hasOwnPort) addArguments(container, {"--ssh-port", std::to_string(port)});
  // A launcher runs no rank. In the node's network, Open MPI would take the worker beside it for its own
  // host, and start that worker's ranks in the launcher's pod.
  if (!occupiesNode) return;

  if (!attachments.adapters.empty()) askForAdapters(container["resources"], attachments);
  const bool locksMemory = asks.locksMemory.value_or(attachments.hasRdma);
  if (locksMemory) {
    // Kubernetes gives no other user its capabilities.
    container["securityContext"].emplace("runAsUser", 0);
    addCapability(container, "IPC_LOCK");
  }
  if (locksMemory || attachments.hasRdma) addArguments(container, {"--needs-locked-memory"});
  if (!asks.sharedMemory.empty()) addArguments(container, {"--needs-shared-memory", asks.sharedMemory});
  // Such a pod already needs Pod Security's highest level.
  if (locksMemory && workload.test().testsAdapters && !asks.hostNetwork) showHostCounters(podSpec);
  if (!asks.hostNetwork) return;
  podSpec["hostNetwork"] = true;
  // Otherwise the pod gets the node's resolver, which knows none of the group's names.
  podSpec["dnsPolicy"] = "ClusterFirstWithHostNet";
  if (hasOwnPort) addArguments(container, {"--needs-port", std::to_string(port)});
}

}  // namespace burnin::workloads
