#include "core/campaign/model/platforms.hpp"

#include <algorithm>

#include "core/campaign/model/vendors.hpp"

namespace burnin {
namespace {

constexpr std::array kRdmaWords{"rdma", "mlnx", "mellanox", "infiniband", "roce",  "/hostdev",
                                "/ib_", "/ib-", "_ib",      "-ib",        "/resib"};
/// The shared plugin's default prefix. It offers dozens to thousands of units, and no node has so many cards.
constexpr std::string_view kSharedPrefix = "rdma/";
constexpr int kMostAdapters = 32;

constexpr std::string_view kGkeNetworks = "networking.gke.io.networks/";
constexpr const char* kGkeInterfaces = "networking.gke.io/interfaces";
constexpr std::array kNetworkAnnotations{"k8s.v1.cni.cncf.io/networks", "networking.gke.io/",
                                         "devices.gke.io/"};

/// A fabric that no resource brings by itself.
struct FabricNeed {
  /// The start of the instance type.
  std::string_view machine;
  bool needsSidecar;
  std::string_view request;
};

constexpr std::string_view kGkeRdma =
    "GKE gives a pod its RDMA networks only by annotation: add networking.gke.io/interfaces to "
    "spec.pod.annotations, "
    "with the gIB volume and variables, as in examples/platforms/gke.yaml";
constexpr std::string_view kGkeTcpx =
    "this machine's fabric is GPUDirect-TCPX or TCPXO: add Google's daemon to spec.pod.sidecars, with the "
    "annotations, volumes and variables of Google's NCCL sample";
constexpr auto kFabricNeeds = std::to_array<FabricNeed>({{"a3-ultragpu-8g", false, kGkeRdma},
                                                         {"a4-highgpu-8g", false, kGkeRdma},
                                                         {"a4x-highgpu-4g", false, kGkeRdma},
                                                         {"a3-megagpu-8g", true, kGkeTcpx},
                                                         {"a3-highgpu-8g", true, kGkeTcpx}});

constexpr std::string_view kGpuOperator = "the GPU Operator's daemonsets.tolerations";
constexpr std::string_view kNetworkOperator = "the NicClusterPolicy's spec.tolerations";
constexpr std::string_view kDraDriver = "the DRA driver's kubeletPlugin.tolerations";
constexpr std::string_view kOwnPods = "the DaemonSet's own tolerations";
constexpr auto kNeighbours = std::to_array<Neighbour>({
    {"nvidia-device-plugin", kGpuOperator},
    {"nvidia-driver-daemonset", kGpuOperator},
    {"nvidia-container-toolkit", kGpuOperator},
    {"nvidia-operator-validator", kGpuOperator},
    {"node-feature-discovery-worker", "node-feature-discovery.worker.tolerations"},
    {"nvidia-gpu-device-plugin", kOwnPods},
    {"amdgpu-device-plugin", kOwnPods},
    {"nvidia-dra-driver", kDraDriver},
    {"dra-driver-nvidia-gpu", kDraDriver},
    {"rdma-shared-dp", kNetworkOperator, false},
    {"sriov-device-plugin", kNetworkOperator, false},
    {"mofed-", kNetworkOperator, false},
    {"aws-efa-k8s-device-plugin", "the tolerations of the chart aws-efa-k8s-device-plugin", false},
});
// The variants for MPS run only on nodes that ask for it.
constexpr std::string_view kOptional = "mps-control-daemon";

bool hasPart(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace

Adapters adaptersIn(const DeviceCount& count) {
  const std::string_view name = count.resource;
  if (name == kEfaResource) return Adapters::Each;
  if (!name.ends_with("/ib") &&
      std::ranges::none_of(kRdmaWords, [&](const char* word) { return hasPart(name, word); }))
    return Adapters::None;
  if (name.starts_with(kGkeNetworks)) return Adapters::Attached;
  const bool isShared =
      hasPart(name, "shared") || (name.starts_with(kSharedPrefix) && count.capacity > kMostAdapters);
  return isShared ? Adapters::Shared : Adapters::Each;
}

bool attachesNetworks(std::string_view annotation) {
  return std::ranges::any_of(kNetworkAnnotations,
                             [&](const char* start) { return annotation.starts_with(start); });
}

std::string_view whatFabricNeeds(const Node& node, const Test& test) {
  const auto& asks = test.asks;
  // With `rdma`, the campaign has said how the fabric comes, or that it is not wanted.
  if (asks.hasRdma) return {};
  const bool isAttached = asks.hostNetwork || asks.annotations.contains(kGkeInterfaces);
  for (const auto& [machine, needsSidecar, request] : kFabricNeeds) {
    // A fabric that needs a daemon has no RDMA adapters to test.
    const bool isMet = needsSidecar ? asks.hasSidecars || test.testsAdapters : isAttached;
    if (instanceTypeOf(node).starts_with(machine) && !isMet) return request;
  }
  const bool offersNetworks = std::ranges::count(node.devices, Adapters::Attached, adaptersIn) > 0;
  return offersNetworks && !isAttached ? kGkeRdma : "";
}

std::span<const Toleration> poolTolerations() {
  static const std::vector<Toleration> kAll{{defaults::kNodesResource, {}, "NoSchedule"},
                                            {"sku", "gpu", "NoSchedule"},
                                            {"kubernetes.io/arch", {}, "NoSchedule"},
                                            {kEfaResource, {}, "NoSchedule"}};
  return kAll;
}

const Neighbour* neighbourNamed(std::string_view name) {
  const auto* found =
      std::ranges::find_if(kNeighbours, [&](const Neighbour& each) { return hasPart(name, each.name); });
  return found == kNeighbours.end() || name.ends_with(kOptional) ? nullptr : found;
}

}  // namespace burnin
