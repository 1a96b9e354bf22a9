#pragma once

#include <random>

#include "workload-images/worker/commands/test.hpp"
#include "workload-images/worker/sdc/faults.hpp"
#include "workload-images/worker/sdc/sdc.hpp"

namespace burnin::worker {

// The rest is for mailboxes and for code that is loaded later.
inline constexpr int kMostMemoryPercent = 97;

inline void addSdcWork(CLI::App& command, sdc::Options& options) {
  using sdc::Load;
  static const std::map<std::string, Load> loads{
      {"mixed", Load::Mixed}, {"steady", Load::Steady}, {"pulsed", Load::Pulsed}};
  options.seed = std::random_device{}();
  addParsed(command, "--seed", options.seed, between<uint64_t>(0, UINT64_MAX),
            "First seed; random by default");
  command.add_flag("--hold-seed", options.holdSeed, "Use that seed in every iteration, to replay a finding");
  command.add_option("--kernels", options.kernels, "Run only these")
      ->delimiter(',')
      ->check(CLI::IsMember(sdc::kernelNames()));
  addParsed(
      command, "--load", options.load, [](const std::string& name) { return loads.at(name); },
      "mixed by default")
      ->check(CLI::IsMember(loads));
  addParsed(command, "--memory-percent", options.memoryPercent, between(1, kMostMemoryPercent),
            "Share of free memory to test; 94 on GPUs");
}

inline void addSdc(CLI::App& app) {
  static TestOptions test;
  static sdc::Options options;
  auto& command = addTest(app, "sdc", "Look for silent data corruption", test);
  command.add_option("--backend", options.backend, "What to test")
      ->required()
      ->check(CLI::IsMember({"cpu", "cuda"}));
  addParsed(command, "--duration", options.duration, positiveDuration, "Time under load, such as 90s")
      ->required();
  addSdcWork(command, options);
  addParsed(command, "--hang-timeout", options.hangTimeout, positiveDuration,
            "For a device that finishes nothing; 2m");
  command.add_option("--inject", options.fault, "Fault to plant, as a drill")
      ->check(CLI::IsMember(sdc::faultNames()));
  addDevices(command, test)->required(false)->description("GPUs that the cuda back end must find");
  command.callback([] {
    if (options.backend == "cpu") test.watch.devices = 0;
    options.devices = test.watch.devices.value_or(0);
    runAlone(test, [&](const Stop& stop, Watch& watch) {
      const auto keep = [&](const ResultDocument& failure) { watch.reportOnCrash(failure); };
      return sdc::runSdc(options, stop, {printLine, keep});
    });
  });
}

}  // namespace burnin::worker
