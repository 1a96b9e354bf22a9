#include "core/campaign/model/vendors.hpp"

#include <algorithm>

#include "core/api/reasons.hpp"

namespace burnin {
namespace {

constexpr const char* kInstanceTypeLabel = "node.kubernetes.io/instance-type";
constexpr const char* kReplicasLabel = "nvidia.com/gpu.replicas";
constexpr const char* kDriverLabel = "nvidia.com/cuda.driver-version.full";
constexpr std::string_view kMigResource = "nvidia.com/mig-";

constexpr const char* kGkeModelLabel = "cloud.google.com/gke-accelerator";
constexpr const char* kGkeSharingLabel = "cloud.google.com/gke-gpu-sharing-strategy";
constexpr const char* kGkePartitionLabel = "cloud.google.com/gke-gpu-partition-size";
constexpr const char* kAmdProductLabel = "amd.com/gpu.product-name";

constexpr std::array kModelLabels{kNvidiaProductLabel, kAmdProductLabel, kGkeModelLabel};
// One GPU model comes in machines of several sizes, and sharing and MIG change the count.
constexpr std::array kShapeLabels{kInstanceTypeLabel, kReplicasLabel, "nvidia.com/mig.config"};
constexpr std::array kNvidiaLabels{"nvidia.com/gpu.present",
                                   kNvidiaProductLabel,
                                   kGkeModelLabel,
                                   "feature.node.kubernetes.io/pci-10de.present",
                                   "feature.node.kubernetes.io/pci-0300_10de.present",
                                   "feature.node.kubernetes.io/pci-0302_10de.present"};
constexpr std::array kAmdLabels{kAmdProductLabel, "feature.node.kubernetes.io/amd-gpu"};
// Their value is the maker's name, as in its resources.
constexpr std::array kMakerLabels{"kubernetes.azure.com/accelerator",
                                  "karpenter.k8s.aws/instance-gpu-manufacturer"};
constexpr std::array kTopologyLabels{kCliqueLabel,
                                     "network.topology.nvidia.com/leaf",
                                     "network.topology.nvidia.com/spine",
                                     "topology.k8s.aws/network-node-layer-1",
                                     "topology.k8s.aws/network-node-layer-2",
                                     "topology.k8s.aws/network-node-layer-3",
                                     "cloud.google.com/gce-topology-subblock",
                                     "cloud.google.com/gce-topology-block"};
constexpr auto kVersionLabels =
    std::to_array<std::pair<const char*, const char*>>({{kDriverLabel, "driver"},
                                                        {"nvidia.com/cuda.runtime-version.full", "cuda"},
                                                        {"nvidia.com/gpu.machine", "machine"},
                                                        {"amd.com/gpu.driver-version", "driver"}});

bool offers(const Node& node, std::string_view resourcePrefix) {
  return std::ranges::any_of(node.devices, [&](const DeviceCount& count) {
    return count.resource.starts_with(resourcePrefix) && count.capacity > 0;
  });
}

}  // namespace

bool isNvidiaResource(std::string_view resource) { return resource.starts_with("nvidia.com/"); }

bool isGpuResource(std::string_view resource) {
  return resource.starts_with("nvidia.com/gpu") || resource.starts_with(kMigResource) ||
         resource.starts_with("amd.com/gpu");
}

std::string_view gpuModelOf(const Node& node) {
  for (const auto* label : kModelLabels) {
    if (const auto model = node.labels.find(label)) return *model;
  }
  return {};
}

bool hasModelLabel(const Node& node) {
  return std::ranges::any_of(kModelLabels,
                             [&](const char* label) { return node.labels.find(label).has_value(); });
}

std::string_view cliqueOf(const Node& node) { return node.labels.find(kCliqueLabel).value_or(""); }

void countSlices(Node& node, std::span<const GpuSlice* const> slices) {
  // A node whose driver has withdrawn its slices still takes claims, as a plugin's keeps its resource.
  const bool hadSlices =
      std::erase_if(node.devices, [](const DeviceCount& count) { return count.areClaimed; }) > 0;
  const std::string resource = defaults::kNodesResource;
  if ((slices.empty() && !hadSlices) || node.count(resource).allocatable > 0) return;
  DeviceCount gpus{.resource = resource, .areClaimed = true};
  DeviceCount parts{.resource = std::string{kMigResource} + "claimed", .areClaimed = true};
  const auto newest = slices.empty() ? 0 : std::ranges::max(slices, {}, &GpuSlice::generation)->generation;
  for (const auto* slice : slices) {
    if (slice->generation != newest) continue;
    gpus.capacity += slice->gpus;
    gpus.allocatable += slice->usable;
    parts.capacity += slice->migDevices;
    if (!slice->product.empty() && !hasModelLabel(node)) node.labels.add(kNvidiaProductLabel, slice->product);
  }
  node.devices.insert(node.devices.begin(), std::move(gpus));
  if (parts.capacity > 0) node.devices.push_back(std::move(parts));
}

std::string_view instanceTypeOf(const Node& node) {
  return node.labels.find(kInstanceTypeLabel).value_or("");
}

std::string productOf(const Node& node) {
  std::string product{gpuModelOf(node)};
  // Where nothing labels the GPUs, the CPUs are what is left to tell machines apart.
  if (product.empty()) product = std::to_string(node.cpus);
  for (const auto* label : kShapeLabels) product.append(",").append(node.labels.find(label).value_or(""));
  for (const auto& [resource, capacity, allocatable, areClaimed] : node.devices) {
    if (resource.starts_with(kMigResource) && capacity > 0) {
      product.append(",").append(resource).append("=").append(std::to_string(capacity));
    }
  }
  return product;
}

std::string driverOf(const Node& node) {
  if (const auto full = node.labels.find(kDriverLabel)) return std::string{*full};
  std::string version;
  for (const auto* key :
       {"nvidia.com/cuda.driver.major", "nvidia.com/cuda.driver.minor", "nvidia.com/cuda.driver.rev"}) {
    const auto part = node.labels.find(key).value_or("");
    if (!part.empty()) version.append(version.empty() ? "" : ".").append(part);
  }
  return version;
}

std::span<const std::pair<const char*, const char*>> versionLabels() { return kVersionLabels; }

std::set<std::string> topologyLabelsAmong(const ByName<Node>& nodes) {
  std::set<std::string> keys;
  for (const auto* key : kTopologyLabels) {
    std::set<std::string_view> values;
    for (const auto& [name, node] : nodes) {
      if (const auto value = node.labels.find(key); value && values.size() < 2) values.insert(*value);
    }
    if (values.size() > 1) keys.insert(key);
  }
  return keys;
}

bool hasGpus(const Node& node) {
  return hasModelLabel(node) || std::ranges::any_of(node.devices, isGpuResource, &DeviceCount::resource);
}

bool seemsToHave(const Node& node, std::string_view resource) {
  const auto isSet = [&](const char* label) { return node.labels.find(label).value_or("false") != "false"; };
  const auto isOffered = [&](const DeviceCount& count) { return count.resource.starts_with(resource); };
  const auto namesMaker = [&](const char* label) {
    return node.labels.find(label) == resource.substr(0, resource.find('.'));
  };
  return std::ranges::any_of(node.devices, isOffered) || node.taint(resource) != nullptr ||
         std::ranges::any_of(kMakerLabels, namesMaker) ||
         (isNvidiaResource(resource) && std::ranges::any_of(kNvidiaLabels, isSet)) ||
         (resource.starts_with("amd.com/") && std::ranges::any_of(kAmdLabels, isSet));
}

std::optional<Cause> whyNotWholeGpus(const Node& node, std::string_view resource) {
  if (!isNvidiaResource(resource)) return std::nullopt;
  const auto product = gpuModelOf(node);
  if (product.find("-MIG-") != std::string_view::npos || offers(node, kMigResource) ||
      node.labels.find(kGkePartitionLabel)) {
    return {{reasons::kMigEnabled,
             "MIG slices some of the node's GPUs, and tests need them whole; turn MIG off to test it"}};
  }
  const auto replicas = node.labels.find(kReplicasLabel).value_or("1");
  if (product.ends_with("-SHARED") || (replicas != "1" && replicas != "0") ||
      offers(node, "nvidia.com/gpu.shared") || node.labels.find(kGkeSharingLabel)) {
    return {
        {reasons::kGpusShared, "the node's GPUs are time-sliced or under MPS, and tests need them whole"}};
  }
  return std::nullopt;
}

}  // namespace burnin
