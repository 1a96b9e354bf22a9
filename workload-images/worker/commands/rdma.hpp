#pragma once

#include "workload-images/worker/commands/mpi_test.hpp"
#include "workload-images/worker/rdma/pair.hpp"
#include "workload-images/worker/rdma/rdma.hpp"

namespace burnin::worker {

inline Duration soakDuration(const std::string& text) {
  const auto duration = parseDuration(text);
  if (duration > std::chrono::days{30}) throw std::invalid_argument("it must be 720h at most");
  return duration;
}

inline void addRdma(CLI::App& app) {
  static MpiTestOptions options;
  static RdmaOptions rdma;
  auto& command =
      addMpiTest(app, "rdma", "Test each RDMA adapter in loopback, or each rail of a pair", options);
  addParsed(command, "--soak", rdma.soak, soakDuration,
            "In a pair, load all rails for this long; " + formatDuration(rdma.soak));
  command.callback([] {
    for (const auto& name : kLinkMeasurements) std::erase(options.test.judged, name);
    runMpiTest(options, [](MpiJob& job) { return runRdma(rdma, job); });
  });
}

}  // namespace burnin::worker
