#pragma once

#include "workload-images/worker/commands/test.hpp"
#include "workload-images/worker/dcgm/dcgm.hpp"

namespace burnin::worker {

inline void addDcgm(CLI::App& app) {
  static TestOptions options;
  static DcgmOptions dcgm;
  auto& command = addTest(app, "dcgm", "Run NVIDIA's dcgmi diag on this node", options);
  addParsed(command, "--devices", options.watch.devices, between(1, kMaxDevices), "GPUs on this node")
      ->required();
  addParsed(command, "--level", dcgm.level, between(1, 4),
            "From 1, the quickest, to 4; " + std::to_string(dcgm.level) + " by default");
  addList(command, "--parameter", dcgm.parameters, "TEST.NAME=VALUE for dcgmi; may be repeated");
  command.callback([] {
    dcgm.devices = *options.watch.devices;
    runAlone(options, [](const Stop& stop, Watch& /*watch*/) { return runDcgm(dcgm, stop); });
  });
}

}  // namespace burnin::worker
