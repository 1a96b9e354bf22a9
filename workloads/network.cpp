#include "workloads/network.hpp"

#include "core/api/defaults.hpp"
#include "core/api/json_fields.hpp"

namespace burnin::workloads {

void addCapability(nlohmann::json& container, const char* name) {
  auto& added = container["securityContext"]["capabilities"]["add"];
  if (std::find(added.begin(), added.end(), name) == added.end()) added.push_back(name);
}

NetworkSettings::NetworkSettings(const std::vector<std::string>& podSettings) {
  auto pod = nlohmann::json::object();
  for (const auto& settings : podSettings) pod.update(nlohmann::json::parse(settings));
  if (pod.contains("rdma")) rdmaCount_ = field(pod.at("rdma"), "count", defaults::kPodRdmaCount);
  rdmaResource_ = field<std::string>(member(pod, "rdma"), "resource");
  locksMemory_ = field(pod, "lockMemory", rdmaCount_ > 0);
  sharedMemory_ = field<std::string>(pod, "sharedMemory");
  hostNetwork_ = field<bool>(pod, "hostNetwork");
}

nlohmann::json NetworkSettings::sharedMemory() const {
  nlohmann::json emptyDir{{"medium", "Memory"}};
  if (!sharedMemory_.empty()) emptyDir["sizeLimit"] = sharedMemory_;
  return emptyDir;
}

void NetworkSettings::applyTo(nlohmann::json& podSpec, bool occupiesNode, bool inGroup) const {
  auto& container = podSpec["containers"][0];
  const auto addArguments = [&](std::initializer_list<std::string> words) {
    for (const auto& word : words) container["args"].push_back(word);
  };
  if (rdmaCount_ > 0) addArguments({"--needs-rdma"});
  // A launcher runs no rank. In the node's network, Open MPI would take the worker beside it for its own
  // host, and start that worker's ranks in the launcher's pod.
  if (!occupiesNode) return;

  if (rdmaCount_ > 0 && !rdmaResource_.empty()) {
    for (const auto* bound : {"limits", "requests"})
      container["resources"][bound][rdmaResource_] = rdmaCount_;
  }
  if (locksMemory_) {
    // Kubernetes gives no other user its capabilities.
    container["securityContext"].emplace("runAsUser", 0);
    addCapability(container, "IPC_LOCK");
  }
  if (locksMemory_ || rdmaCount_ > 0) addArguments({"--needs-locked-memory"});
  if (!sharedMemory_.empty()) addArguments({"--needs-shared-memory", sharedMemory_});
  if (!hostNetwork_) return;
  podSpec["hostNetwork"] = true;
  // Otherwise the pod gets the node's resolver, which knows none of the group's names.
  podSpec["dnsPolicy"] = "ClusterFirstWithHostNet";
  if (!inGroup) return;
  // So that the scheduler waits for another pod that has the port.
  container["ports"].push_back({{"containerPort", kSshPort}, {"hostPort", kSshPort}});
  addArguments({"--needs-port", std::to_string(kSshPort)});
}

}  // namespace burnin::workloads
