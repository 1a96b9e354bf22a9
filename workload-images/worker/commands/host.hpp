#pragma once

#include "workload-images/worker/commands/test.hpp"

namespace burnin::worker {

inline void addHost(CLI::App& app) {
  static TestOptions options;
  addTest(app, "host", "Stress the host's memory and disks", options);
}

}  // namespace burnin::worker
