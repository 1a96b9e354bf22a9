#pragma once

#include "workload-images/worker/commands/test.hpp"
#include "workload-images/worker/host/host.hpp"

namespace burnin::worker {

inline void addHost(CLI::App& app) {
  static TestOptions options{.watch = {.devices = 0}};
  static HostOptions host;
  auto& command = addTest(app, "host", "Stress the host's memory and disks", options);
  addDevices(command, options)->required(false)->description("GPUs to watch meanwhile; 0");
  addParsed(command, "--duration", host.duration, positiveDuration, "Of the whole test")->required();
  addParsed(command, "--memory-percent", host.memoryPercent, between(1, 95),
            "The share of free memory to stress")
      ->required();
  addList(command, "--folder", host.folders, "Where to write; may be repeated. $TMPDIR by default");
  addParsed(command, "--keep-free-percent", host.keptFreePercent, between(0, 99),
            "The share of each disk that is left free; 18");
  command.add_option("--inject", host.fault, "A fault for the test to find, as a drill")
      ->check(CLI::IsMember({kMemoryFault, kDiskFault}));
  command.callback([] {
    host.sysfs = options.watch.sysfs;
    runAlone(options, [](Stop& stop, Watch& watch) { return runHost(host, stop, watch); });
  });
}

}  // namespace burnin::worker
