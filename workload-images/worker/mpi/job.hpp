#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "machine/system/files.hpp"
#include "machine/system/stop.hpp"
#include "workload-images/worker/group/node_facts.hpp"
#include "workload-images/worker/mpi/mpirun.hpp"
#include "workload-images/worker/network/usage.hpp"
#include "workload-images/worker/ranks/plan.hpp"

namespace burnin::worker {

class Group;

/// The user's choices, which hold for any tool.
struct MpiOptions {
  /// GPUs on each node; 0 runs on the CPUs.
  int devices = 0;
  /// How many of them to use.
  std::optional<int> pick;
  PlacementPolicy policy = PlacementPolicy::Pack;
  /// Whether each rank gets the CPUs, memory and NIC that are near its GPU.
  bool pin = true;
  Affinities affinities;
  std::string sysfs = "/sys";
  std::vector<std::string> mpirunOptions;
  /// These win over a tool's.
  Variables variables;
  NetworkDemands network;
};

/// What a tool runs. Ranks see the GPUs in use through CUDA_VISIBLE_DEVICES, and a node's i-th rank is
/// placed for the i-th of them.
struct Program {
  /// The first is a path, or a name on PATH.
  std::vector<std::string> arguments;
  Variables variables;
  /// By default one for each GPU in use, or for each CPU.
  std::optional<int> ranksPerNode;
  /// Runs one rank on each node, which has only the rail-th GPU in use and that GPU's nearest NIC.
  std::optional<int> rail;
  /// For a program that wants its node's GPUs as an argument too: this flag is added, and a list such as 2:3.
  std::string gpuListFlag;
  /// Nothing for ranks that each work alone.
  std::optional<Traffic> traffic = Traffic::Mpi;
};

/// The nodes on which a tool runs: this one alone, or a group whose nodes have all answered.
/// Every method throws Inconclusive for what keeps a program from starting.
class MpiJob {
 public:
  /// Without `group`, the job is this node. Starts the clock of `stop` once the nodes are there.
  MpiJob(const MpiOptions& options, const Group* group, Stop& stop);

  const std::vector<std::string>& hosts() const { return hosts_; }
  int nodes() const { return static_cast<int>(hosts_.size()); }
  bool isGroup() const { return group_ != nullptr; }

  const MpiOptions& options() const { return options_; }
  const Stop& stop() const { return stop_; }

  /// What every node can offer. Only the GPUs in use count as ranks.
  NodeFacts least() const { return leastOf(facts_); }
  /// The GPUs in use; 0 on CPUs.
  int gpusPerNode() const { return options_.devices > 0 ? least().ranks : 0; }

  /// By host.
  const std::vector<NodeNetwork>& networks();

  /// Throws if `doubtAbout` has one for any node of the group. That node then reports it as its own.
  void refuseDoubtedNodes(const std::function<std::optional<Inconclusive>(size_t node)>& doubtAbout) const;
  /// Whether a run must show which network it used.
  bool needsNetworkEvidence() { return nodes() > 1 && groupNetwork().needsEvidence(); }

  /// Group::ask, for a job that is a group.
  std::vector<std::string> ask(const std::string& words, const std::vector<std::string>& inputs,
                               Duration work = {}) const;

  /// What the user has set for the ranks, with --env or in the container.
  std::optional<std::string> variable(const std::string& name) const;

  /// Puts a file on every node, and returns its path there. `name` is a plain word such as HPL.dat.
  std::filesystem::path distribute(const std::string& name, std::string_view content);

  /// Runs `program` under mpirun to its end. Each line of its output is printed, and handed to `onLine`.
  /// Between nodes, a run that does not use the network that it should is refused, or ended early.
  ProgramRun run(const Program& program, const LineHandler& onLine);

  /// The same for ranks that need only Open MPI's variables, so that one node does without mpirun. There,
  /// the first rank to fail or a stop kills them all at once.
  ProgramRun runRanks(const Program& program, const LineHandler& onLine);

  /// The same for one process on this node, with no MPI, which sees all the GPUs in use and is not pinned.
  ProgramRun runWithoutMpi(const Program& program, const LineHandler& onLine);

  /// Adds what the job knows beside the tool: where this node's ranks ran, or the group's power limit and
  /// network.
  ResultDocument complete(ResultDocument document) const;

 private:
  /// Where the ranks find their files, on any node.
  std::filesystem::path nodeFolder() const;
  /// Has the nodes plan for `ranks` each, and returns the command by which a rank takes its place.
  std::vector<std::string> place(const Program& program, int ranks, bool pin);
  PlanRequest planRequest() const;
  GroupNetwork groupNetwork();
  Variables variablesFor(const Program& program) const;
  Command mpirunFor(const Program& program);
  ProgramRun runBetweenNodes(Program program, const LineHandler& onLine);
  static ProgramRun await(const Command& command, const Stop& stop, const LineHandler& onLine);

  const MpiOptions& options_;
  const Group* group_;
  const Stop& stop_;
  std::vector<std::string> hosts_;
  std::vector<NodeFacts> facts_;
  std::vector<NodeNetwork> networks_;
  std::optional<NetworkUsage> usage_;
  ScratchFolder folder_;
};

}  // namespace burnin::worker
