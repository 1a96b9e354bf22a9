#pragma once

#include "workload-images/worker/commands/test.hpp"

namespace burnin::worker {

inline void addRdma(CLI::App& app) {
  static TestOptions options;
  addTest(app, "rdma", "Test each RDMA adapter", options);
}

}  // namespace burnin::worker
