#pragma once

#include "workload-images/worker/commands/mpi_test.hpp"
#include "workload-images/worker/hpl/hpl.hpp"

namespace burnin::worker {

inline HplGrid parseGrid(const std::string& text) {
  const auto times = text.find('x');
  if (times == std::string::npos) throw std::invalid_argument("'" + text + "' is not a grid such as 4x2");
  const auto side = between(1, INT32_MAX);
  return {side(text.substr(0, times)), side(text.substr(times + 1))};
}

inline void addHpl(CLI::App& app) {
  static MpiTestOptions options;
  static HplOptions hpl;
  auto& command = addMpiTest(app, "hpl", "Run HPL on this node or across several", options);
  const auto fraction = [](const std::string& percent) { return between(1, 99)(percent) / 100.0; };
  auto* n = addParsed(command, "--problem-size", hpl.size.n, between(1, INT32_MAX),
                      "N; by default sized from memory");
  auto* nb =
      addParsed(command, "--block-size", hpl.size.nb, between(1, INT32_MAX), "NB; 1024 on GPUs, 192 on CPUs");
  auto* memory = addParsed(command, "--memory-percent", hpl.size.memoryFraction, fraction,
                           "The matrix's share of each rank's memory");
  auto* grid = addParsed(command, "--grid", hpl.size.grid, parseGrid, "PxQ, such as 4x2");
  auto* mxp = command.add_flag("--mxp", hpl.mxp, "Run the mixed-precision HPL-MxP");
  command.add_option("--sloppy-type", hpl.sloppyType, "HPL-MxP's low precision, as its image names it")
      ->needs(mxp);
  const auto asGiven = [](const std::string& text) { return text; };
  addParsed(command, "--dat-text", hpl.dat, asGiven, "The content of a whole HPL.dat")
      ->excludes(n, nb, memory, grid, mxp);
  command.add_option("--script", hpl.script,
                     "What each rank runs; /workspace/hpl.sh or hpl-mxp.sh by default");
  command.callback([] {
    hpl.timeout = options.test.timeout.value_or(hpl.timeout);
    runMpiTest(options, [](MpiJob& job) { return runHpl(hpl, job); });
  });
}

}  // namespace burnin::worker
