#pragma once

#include "core/formats/hostfile.hpp"
#include "machine/system/environment.hpp"
#include "workload-images/worker/commands/network.hpp"
#include "workload-images/worker/commands/test.hpp"
#include "workload-images/worker/group/group.hpp"
#include "workload-images/worker/group/node.hpp"
#include "workload-images/worker/mpi/launch.hpp"

namespace burnin::worker {

inline constexpr int kMaxNodes = 10000;

/// What every test takes that can run under MPI.
struct MpiTestOptions {
  TestOptions test;
  MpiOptions mpi;
  GroupOptions group;
  int nodes = 0;
  std::string job;
  std::string domain;
};

inline std::string hostName(const std::string& text) {
  if (!isHostName(text)) throw std::invalid_argument("'" + text + "' is no DNS name");
  return text;
}

inline int completionIndex(int nodes) {
  try {
    return between(0, nodes - 1)(variableOrEmpty("JOB_COMPLETION_INDEX"));
  } catch (const std::invalid_argument& error) {
    throw CLI::ValidationError("JOB_COMPLETION_INDEX", error.what());
  }
}

// Unguarded, because a node that left early would keep the rest of its group waiting.
[[noreturn]] inline void runInGroup(const TestOptions& options,
                                    const std::function<ResultDocument(Stop&)>& test) {
  runTest(options, [&](Stop& stop) {
    Watch watch(options.watch, stop);
    return watch.conclude(documentOf([&] { return test(stop); }), stop);
  });
}

[[noreturn]] inline void serveAsNode(const MpiTestOptions& options) {
  runInGroup(options.test, [&](const Stop& stop) {
    const SshKey key(options.group.sshKey, stop);
    return Node(*options.test.watch.devices, key, options.group.sshPort).serveUntilReleased(stop);
  });
}

template <typename Value>
CLI::Option* addNamed(CLI::App& command, const std::string& name, Value& value,
                      const std::map<std::string, Value>& values, const std::string& description) {
  const auto store = [&value, values](const std::string& text) { value = values.at(text); };
  return command.add_option_function<std::string>(name, store, description)->check(CLI::IsMember(values));
}

/// What a launcher and its nodes both take, though only the launcher judges the network. Returns --ssh-key.
inline CLI::Option* addMemberOptions(CLI::App& command, MpiTestOptions& options) {
  auto& network = options.mpi.network;
  addNamed(command, "--fabric", network.fabric,
           {{"all", FabricDemand::All}, {"some", FabricDemand::Some}, {"none", FabricDemand::None}},
           "How many of the fabric's adapters a run must use; all by default");
  addNamed(command, "--nvlink", network.nvlink,
           {{"require", NvlinkDemand::Require}, {"off", NvlinkDemand::Off}},
           "Whether a run must use NVLink between nodes, or must not");
  addParsed(command, "--ssh-port", options.group.sshPort, between<uint16_t>(1, UINT16_MAX),
            "Where the nodes serve SSH; " + std::to_string(options.group.sshPort));
  return command.add_option("--ssh-key", options.group.sshKey, "The job's private key")
      ->check(CLI::ExistingFile);
}

inline void addGroupOptions(CLI::App& command, MpiTestOptions& options) {
  auto* key = addMemberOptions(command, options);
  const auto readHosts = [](const std::string& file) { return parseHostfile(readFile(file)); };
  auto* hostfile = addParsed(command, "--hostfile", options.group.hosts, readHosts, "MPIJob: the hosts");
  auto* nodes = addParsed(command, "--nodes", options.nodes, between(1, kMaxNodes), "Indexed Job: its pods");
  auto* job = addParsed(command, "--job", options.job, hostName, "Indexed Job: its name");
  auto* domain = addParsed(command, "--domain", options.domain, hostName, "Indexed Job: its Service's name");
  hostfile->needs(key)->excludes(nodes);
  nodes->needs(key, job, domain);
  job->needs(nodes);
  domain->needs(nodes);
}

inline void addRankOptions(CLI::App& command, MpiOptions& mpi) {
  auto* pick = addParsed(command, "--pick", mpi.pick, between(1, kMaxDevices),
                         "Use only this many of each node's GPUs");
  addNamed(command, "--policy", mpi.policy,
           {{"pack", PlacementPolicy::Pack}, {"spread", PlacementPolicy::Spread}},
           "Pick the best- or the worst-connected; pack by default")
      ->needs(pick);
  command.add_flag_callback("--no-pin", [&mpi] { mpi.pin = false; }, "Do not place ranks near their GPUs");
  addList(command, "--gpu-affinity", mpi.affinities.gpus, "A rank's GPU; once for each rank of a node");
  addList(command, "--cpu-affinity", mpi.affinities.cpus, "A rank's CPUs; likewise");
  addList(command, "--memory-affinity", mpi.affinities.memory, "A rank's NUMA nodes; likewise");
  addList(command, "--nic-affinity", mpi.affinities.nics, "A rank's RDMA device; likewise");
  addList(command, "--mpirun-option", mpi.mpirunOptions, "One more word for mpirun; may be repeated");
  const auto keepVariable = [&mpi](const std::string& text) {
    const auto equals = text.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw std::invalid_argument("'" + text + "' is not NAME=VALUE");
    mpi.variables[text.substr(0, equals)] = text.substr(equals + 1);
  };
  addRepeated(command, "--env", keepVariable, "NAME=VALUE for every rank; may be repeated");
}

/// A test with --devices and all the options of a launch. Its callback should call runMpiTest.
inline CLI::App& addMpiTest(CLI::App& app, const std::string& name, const std::string& description,
                            MpiTestOptions& options) {
  auto& command = addTest(app, name, description, options.test);
  addDevices(command, options.test);
  addGroupOptions(command, options);
  addRankOptions(command, options.mpi);
  return command;
}

/// Runs `tool` alone, as an MPIJob's launcher or in an Indexed Job, whose other pods only serve.
[[noreturn]] inline void runMpiTest(MpiTestOptions& options, const MpiTool& tool) {
  auto& mpi = options.mpi;
  auto& group = options.group;
  mpi.devices = *options.test.watch.devices;
  mpi.sysfs = options.test.watch.sysfs;
  mpi.network.rdmaGiven = networkNeeds.rdma;
  if (options.nodes > 0) {
    if (completionIndex(options.nodes) > 0) serveAsNode(options);
    group.hosts = indexedJobHosts(options.job, options.domain, options.nodes);
    runInGroup(options.test, [&](Stop& stop) { return serveAndLaunch(tool, mpi, group, stop); });
  }
  if (!group.hosts.empty()) runTest(options.test, [&](Stop& stop) { return launch(tool, mpi, group, stop); });
  if (!group.sshKey.empty()) throw CLI::RequiresError("--ssh-key", "--hostfile or --nodes");
  runAlone(options.test, [&](Stop& stop, Watch& /*watch*/) { return runOnThisNode(tool, mpi, stop); });
}

}  // namespace burnin::worker
