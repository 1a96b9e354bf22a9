#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/topology/topology.hpp"

namespace burnin {

/// What carries a job's traffic between nodes.
enum class Transport { InfiniBand, Roce, Efa, Tcp, Nvlink };

std::string_view nameOf(Transport transport);

/// One port of an RDMA device.
struct Adapter {
  /// Such as mlx5_0.
  std::string name;
  int port = 1;
  Transport transport = Transport::Roce;
  bool active = false;
  /// Whether the pod can open its device file.
  bool opens = false;
  double gigabits = 0;
  /// The PCI address and device id of its physical function; empty if it is made in software.
  std::string function, chip;
  bool virtualFunction = false;
  /// Its VPD says that it manages NVSwitches.
  bool marksSwitch = false;
  /// Its link is up, but no subnet manager has configured it.
  bool waiting = false;
  std::string guid, model;
  /// Of a rail: the GPUs that it serves.
  std::vector<int> gpus;

  bool isUsable() const { return active && opens; }
  bool isLike(const Adapter& other) const { return transport == other.transport && chip == other.chip; }
  /// As NCCL and UCX take it: mlx5_0:1.
  std::string portName() const { return name + ":" + std::to_string(port); }
  /// As people know it: mlx5_0, or mlx4_0:2 for a second port.
  std::string shortName() const { return port == 1 ? name : portName(); }
};

/// A node's adapters, by what they are for. A physical port is listed once, however many virtual functions
/// it has, and those that manage NVSwitches are left out.
struct RdmaFabric {
  /// The GPUs' adapters, all of one kind, in PCI order. Those that are down keep their places, so that like
  /// nodes number their rails alike. Empty if no port is up, unless the cards are plainly a fabric.
  std::vector<Adapter> rails;
  /// Those for storage or the front end.
  std::vector<Adapter> others;
  /// Whether the rails are plainly there for jobs, and not just a front end that could do RDMA.
  bool dedicated = false;
};

/// The rails are of a fast kind if there is one: that which shares PCIe switches with the most GPUs, or else
/// has the most bandwidth.
/// `topology` may be null.
RdmaFabric chooseFabric(std::vector<Adapter> adapters, const Topology* topology, int gpus);

/// The rails of a dedicated fabric that are not up, less the spare ports of cards with one cable.
std::vector<Adapter> railsDown(const RdmaFabric& fabric);

}  // namespace burnin
