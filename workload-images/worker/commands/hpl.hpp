#pragma once

#include "workload-images/worker/commands/mpi_test.hpp"
#include "workload-images/worker/hpl/hpl.hpp"

namespace burnin::worker {

inline void addHpl(CLI::App& app) {
  static MpiTestOptions options;
  static HplOptions hpl;
  auto& command = addMpiTest(app, "hpl", "Run HPL on this node or across several", options);
  addParsed(command, "--problem-size", hpl.size.n, between(1, INT32_MAX), "N; by default sized from memory");
  addParsed(command, "--block-size", hpl.size.nb, between(1, INT32_MAX), "NB; 1024 on GPUs, 192 on CPUs");
  command.add_option("--script", hpl.script, "What each rank runs")->capture_default_str();
  command.callback([] { runMpiTest(options, [](MpiJob& job) { return runHpl(hpl, job); }); });
}

}  // namespace burnin::worker
