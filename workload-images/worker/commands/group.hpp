#pragma once

#include <iostream>

#include "workload-images/worker/commands/mpi_test.hpp"
#include "workload-images/worker/ranks/ranks.hpp"

namespace burnin::worker {

inline void addNode(CLI::App& app) {
  static TestOptions options;
  static std::string sshKey;
  auto& command = *app.add_subcommand("node", "Serve a multi-node job until its launcher has finished");
  addReporting(command, options);
  addDevices(command, options);
  addSshKey(command, sshKey)->required();
  command.callback([] { serveAsNode(options, sshKey); });
}

inline void addPeer(CLI::App& app) {
  static TestOptions options;
  static std::string name;
  auto& peer = *app.add_subcommand("peer", "What a launcher runs on its nodes")->require_subcommand(1);
  auto& describe = *peer.add_subcommand("describe", "Print what this node offers");
  addDevices(describe, options);
  describe.callback([] {
    runTest(options,
            [](const Stop& stop) { return toDocument(examineThisNode(*options.watch.devices, stop)); });
  });
  auto& store = *peer.add_subcommand("store", "Keep standard input for the ranks");
  store.add_option("name", name)->required();
  store.callback([] { storeGroupInput(name, std::cin); });
  peer.add_subcommand("plan", "Plan this node's ranks for the request on standard input")->callback([] {
    runTest(options, [](const Stop& stop) { return planGroupRanks(std::cin, stop); });
  });
  peer.add_subcommand("release", "Tell this node to report and exit")->callback(releaseThisNode);
}

inline void addRank(CLI::App& app) {
  static std::string folder;
  auto& command = *app.add_subcommand("rank", "What mpirun starts: FOLDER PROGRAM...");
  command.add_option("folder", folder, "Holds this node's plan")->required();
  command.prefix_command();
  command.callback([&command] {
    if (command.remaining().empty()) throw CLI::RequiredError("PROGRAM");
    becomeRank(folder, command.remaining());
  });
}

/// The commands that are no tests themselves, and serve those that use MPI.
inline void addGroupCommands(CLI::App& app) {
  addNode(app);
  addPeer(app);
  addRank(app);
}

}  // namespace burnin::worker
