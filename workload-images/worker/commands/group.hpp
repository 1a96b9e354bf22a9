#pragma once

#include <iostream>

#include "workload-images/worker/commands/mpi_test.hpp"
#include "workload-images/worker/ranks/plan_json.hpp"
#include "workload-images/worker/ranks/ranks.hpp"
#include "workload-images/worker/rdma/endpoints_json.hpp"

namespace burnin::worker {

inline void addNode(CLI::App& app) {
  static MpiTestOptions options;
  auto& command = *app.add_subcommand("node", "Serve a multi-node job until its launcher has finished");
  addReporting(command, options.test);
  addDevices(command, options.test);
  addMemberOptions(command, options)->required();
  command.callback([] { serveAsNode(options); });
}

/// What a launcher asks with Group::ask.
inline void addQuestion(CLI::App& peer, const std::string& name, const std::string& description,
                        const Question& question) {
  peer.add_subcommand(name, description)->callback([question] {
    runTest({}, [&](const Stop& stop) { return answerLauncher(question, std::cin, stop); });
  });
}

inline void addPeer(CLI::App& app) {
  static TestOptions options;
  static std::string name;
  auto& peer = *app.add_subcommand("peer", "What a launcher runs on its nodes")->require_subcommand(1);
  auto& describe = *peer.add_subcommand("describe", "Print what this node offers");
  addDevices(describe, options);
  describe.callback([] {
    runTest(options, [](const Stop& stop) {
      keepingRefusal([&] { awaitOwnGpus(options, stop); });
      return toDocument(examineThisNode(*options.watch.devices, stop));
    });
  });
  auto& store = *peer.add_subcommand("store", "Keep standard input for the ranks");
  store.add_option("name", name)->required();
  store.callback([] { storeGroupInput(name, std::cin); });
  addQuestion(peer, "plan", "Plan this node's ranks", [](const std::string& request, const Stop& stop) {
    planThisNode(parseRequest(request), groupFolder(), stop);
    return "";
  });
  addQuestion(peer, "network", "Say what this pod has for reaching other nodes",
              [](const std::string& request, const Stop& stop) {
                return formatNetwork(networkOfThisNode(parseRequest(request), stop));
              });
  addQuestion(peer, "perftest", "Run this node's ends of some transfers",
              [](const std::string& request, const Stop& stop) {
                return formatEndpointRuns(runEndpoints(parseEndpoints(request), stop));
              });
  addQuestion(peer, "record", "Keep devices and findings for this node's report",
              [](const std::string& record, const Stop& /*stop*/) {
                keepRecord(groupFolder(), "launcher", parseDocument(record));
                return "";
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
