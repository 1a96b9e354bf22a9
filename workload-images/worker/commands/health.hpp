#pragma once

#include "workload-images/worker/commands/test.hpp"
#include "workload-images/worker/health/health.hpp"

namespace burnin::worker {

inline void addHealth(CLI::App& app) {
  static TestOptions options;
  auto& command = addTest(app, "health", "Take the inventory and check the hardware, with no load", options);
  addDevices(command, options);
  command.callback([] { runTest(options, [](Stop& stop) { return runHealth(options.watch, stop); }); });
}

}  // namespace burnin::worker
