#pragma once

#include <span>

#include "core/campaign/model/observed.hpp"

/// The labels and resources of GPU makers and clouds. No other module spells one, but for platforms.hpp.
namespace burnin {

inline constexpr const char* kNvidiaProductLabel = "nvidia.com/gpu.product";

/// Nodes with the same value share an NVLink domain.
inline constexpr const char* kCliqueLabel = "nvidia.com/gpu.clique";
/// NVIDIA's DRA driver, and its DeviceClass of whole GPUs.
inline constexpr const char* kGpuDriver = "gpu.nvidia.com";

bool isNvidiaResource(std::string_view resource);

/// Whether a pod that asks for it takes a GPU, or a part of one.
bool isGpuResource(std::string_view resource);

/// Such as NVIDIA-H100-80GB-HBM3; empty if nothing has labelled the node's GPUs.
std::string_view gpuModelOf(const Node& node);

bool hasModelLabel(const Node& node);

/// Empty for a node whose NVLinks do not leave it.
std::string_view cliqueOf(const Node& node);

/// Gives a node without a device plugin the GPUs and the product of its ResourceSlices.
void countSlices(Node& node, std::span<const GpuSlice* const> slices);

/// A cloud's name for the machine; empty elsewhere.
std::string_view instanceTypeOf(const Node& node);

/// Nodes with the same product can be compared, and can run together.
std::string productOf(const Node& node);

/// As GPU Feature Discovery labels it; empty if it does not.
std::string driverOf(const Node& node);

/// Labels that name a version, each with what it is of.
std::span<const std::pair<const char*, const char*>> versionLabels();

/// The well-known labels of switches and NVLink domains that divide the cluster's nodes.
std::set<std::string> topologyLabelsAmong(const ByName<Node>& nodes);

/// Of any maker. A node that has lost its GPUs keeps its label.
bool hasGpus(const Node& node);

/// Whether the node offers `resource`, once did, or is labelled or tainted as having such devices.
bool seemsToHave(const Node& node, std::string_view resource);

/// Why whole GPUs cannot be had from the node as `resource`: MIG, time-slicing or MPS.
std::optional<Cause> whyNotWholeGpus(const Node& node, std::string_view resource);

}  // namespace burnin
