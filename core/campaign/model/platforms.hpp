#pragma once

#include <span>

#include "core/campaign/model/observed.hpp"

/// What is particular to a platform: its fabric, its pools' taints and the DaemonSets that a node needs.
namespace burnin {

inline constexpr const char* kEfaResource = "vpc.amazonaws.com/efa";
/// A node's are counted in MiB.
inline constexpr const char* kHugePages = "hugepages-2Mi";

/// How a resource brings RDMA adapters into a pod.
enum class Adapters {
  None,
  /// Each unit is one.
  Each,
  /// One unit brings them all.
  Shared,
  /// A webhook asks for it, when an annotation names the network.
  Attached
};

/// Sites choose their resources' names, so this goes by the words that they use.
Adapters adaptersIn(const DeviceCount& count);

/// Whether the annotation attaches a pod to further networks.
bool attachesNetworks(std::string_view annotation);

/// What a campaign has to add before a pod on this node reaches the fabric; empty if nothing.
std::string_view whatFabricNeeds(const Node& node, const Test& test);

/// For the taints that only mark a pool of GPU nodes.
std::span<const Toleration> poolTolerations();

/// A DaemonSet that a node needs, and whose pods our taints could keep away.
struct Neighbour {
  /// A part of its name.
  std::string_view name;
  /// Where its tolerations are set.
  std::string_view setting;
  bool bringsGpus = true;
};

/// Null for any other DaemonSet.
const Neighbour* neighbourNamed(std::string_view name);

}  // namespace burnin
