#pragma once

#include "workload-images/worker/commands/mpi_test.hpp"
#include "workload-images/worker/nccl/nccl.hpp"

namespace burnin::worker {

inline void addNccl(CLI::App& app) {
  static MpiTestOptions options;
  static NcclOptions nccl;
  auto& command = addMpiTest(app, "nccl", "Run nccl-tests on this node or across several", options);
  addRepeated(
      command, "--collective",
      [](const std::string& name) { nccl.collectives.insert(collectiveNamed(name)); },
      "AllReduce, AllGather or AllToAll; may be repeated; all by default");
  addParsed(command, "--message-size", nccl.largestBytes, parseByteSize, "The largest message; 4Gi");
  command.add_flag_callback("--no-rails", [] { nccl.rails = false; }, "Do not run each rail alone");
  command.callback([] { runMpiTest(options, [](MpiJob& job) { return runNccl(nccl, job); }); });
}

}  // namespace burnin::worker
