#pragma once

#include <functional>
#include <map>

#include "core/formats/nccl_network.hpp"
#include "machine/system/inconclusive.hpp"
#include "workload-images/worker/network/demands.hpp"
#include "workload-images/worker/network/node_network.hpp"

// Whether a run between nodes used the network that it should. There is no I/O here.
namespace burnin::worker {

/// How a program's ranks talk between nodes.
enum class Traffic {
  /// Through MPI, or as the user's command likes.
  Mpi,
  Nccl,
  /// Through a library that knows only TCP, so that nothing more can be demanded.
  Tcp,
};

/// What carried a run, on the node that used the least.
struct NetworkUsage {
  Transport transport = Transport::Tcp;
  std::vector<std::string> used, unused;
  /// Why it is TCP or leaves adapters unused, and the fix.
  std::string cause;
  bool imageLacksEfa = false;

  /// `transport` and `adapters`.
  std::map<std::string, std::string> traits() const;
};

class GroupNetwork {
 public:
  /// What the user has set for the ranks.
  using Setting = std::function<std::optional<std::string>(const std::string& name)>;

  /// `nodes` are by host.
  GroupNetwork(const NetworkDemands& demands, std::vector<std::string> hosts, std::vector<NodeNetwork> nodes,
               Setting setting);

  /// Whether the run is to prove a fabric or an NVLink domain.
  bool needsEvidence() const;

  /// What the ranks need for this network, and for telling which one they use.
  std::map<std::string, std::string> variablesFor(Traffic traffic) const;

  /// The most that the pods allow, which is known before the run.
  NetworkUsage expected(Traffic traffic) const;
  /// By `log`, or by what the ranks were given if NCCL said nothing.
  NetworkUsage observed(Traffic traffic, const NcclNetwork& log) const;

  /// Why `usage` is no pass. A run on one rail need not use the others.
  std::optional<Inconclusive> objectionTo(const NetworkUsage& usage, bool onOneRail) const;

  /// What keeps one node from passing, whoever its partners are: rails that are down.
  std::optional<Inconclusive> doubtAbout(size_t node) const;
  /// The same, or that it would leave a rail of its one partner untested.
  std::optional<Inconclusive> doubtInPair(size_t node) const;

 private:
  bool hasDedicatedFabric() const;
  bool hasEfa() const;
  bool imageHasEfa(Traffic traffic) const;
  NetworkUsage overFabric(Traffic traffic) const;
  NetworkUsage offeredBy(size_t node) const;
  NetworkUsage overPorts(const NcclNetwork::Ports& ports) const;
  NetworkUsage withinUcxSettings(NetworkUsage usage) const;
  std::optional<Inconclusive> objectionToNvlink(const NetworkUsage& usage) const;

  NetworkDemands demands_;
  std::vector<std::string> hosts_;
  std::vector<NodeNetwork> nodes_;
  Setting setting_;
};

}  // namespace burnin::worker
