#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/topology/cpu_set.hpp"

namespace burnin {

/// How two devices are connected.
struct Link {
  /// As nvidia-smi prints it: NV18, PIX, SYS, or X from a device to itself.
  std::string name;
  /// Lower is nearer. Any NVLink is nearer than any path over PCIe.
  int cost = 0;

  bool operator==(const Link&) const = default;
};

std::optional<Link> linkNamed(std::string_view name);

/// What is near a GPU. Each part is empty where the driver does not know.
struct GpuAffinity {
  /// `cpus` as nvidia-smi printed them.
  std::string cpuList;
  CpuSet cpus;
  /// The first of its NUMA nodes. On Grace, the later ones are GPU memory.
  std::optional<int> memoryNode;
  /// `cpus` are evenly spaced and fill their column, which is how nvidia-smi leaves a longer list.
  bool mayBeCut = false;

  bool operator==(const GpuAffinity&) const = default;
};

/// One node's devices, numbered as the matrix's columns are: first the GPUs, then the NICs.
struct Topology {
  /// By device: GPU0, NIC0, or mlx5_0 from older drivers.
  std::vector<std::string> labels;
  /// By device and device; symmetric.
  std::vector<std::vector<Link>> links;
  /// By GPU.
  std::vector<GpuAffinity> affinities;
  /// By NIC: its RDMA device, such as mlx5_0, or empty if the NIC legend lacks it.
  std::vector<std::string> nicNames;

  int gpus() const { return static_cast<int>(affinities.size()); }
  int nics() const { return static_cast<int>(nicNames.size()); }
  const std::string& nicLabel(int nic) const { return labels.at(gpus() + nic); }
  const Link& linkToNic(int gpu, int nic) const { return links.at(gpu).at(gpus() + nic); }
  std::vector<int> allGpus() const;

  bool operator==(const Topology&) const = default;
};

/// How many pairs of GPUs have each kind of link, nearest first: "8 NV2, 8 NV1, 12 SYS", or "none". It is the
/// same however the GPUs are numbered.
std::string countGpuLinks(const Topology& topology);

}  // namespace burnin
