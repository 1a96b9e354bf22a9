#pragma once

#include "machine/gpu/idle.hpp"
#include "machine/system/kernel_files.hpp"
#include "workload-images/worker/commands/options.hpp"
#include "workload-images/worker/health/watch.hpp"
#include "workload-images/worker/report.hpp"

namespace burnin::worker {

inline constexpr int kMaxDevices = 64;
inline constexpr int kMaxJudged = 16;

/// What every test takes.
struct TestOptions {
  std::optional<Duration> timeout;
  std::string terminationLog;
  std::vector<std::string> judged;
  WatchOptions watch;
  bool sharesGpus = false;
};

inline void awaitOwnGpus(const TestOptions& options, const Stop& stop) {
  constexpr int kReadings = 10;
  if (options.watch.devices != 0 && !options.sharesGpus)
    requireIdleGpus(kReadings * options.watch.period, stop);
}

[[noreturn]] inline void runTest(const TestOptions& options,
                                 const std::function<ResultDocument(Stop&)>& test) {
  openTerminationLog(options.terminationLog);
  reportOnCrash(crashDocument());
  Stop stop(options.timeout);
  auto document = documentOf([&] { return test(stop); });
  addRanges(document, options.judged);
  reportAndExit(document);
}

/// Runs a test of this node, under the health watch.
[[noreturn]] inline void runAlone(const TestOptions& options,
                                  const std::function<ResultDocument(Stop&, Watch&)>& test) {
  runTest(options, [&](Stop& stop) {
    stop.startClock();
    Watch watch(options.watch, stop);
    watch.guard(stop);
    const auto document = documentOf([&] {
      stop.throwIfDue();
      awaitOwnGpus(options, stop);
      return test(stop, watch);
    });
    return watch.conclude(document, stop);
  });
}

inline void addWatch(CLI::App& command, WatchOptions& watch) {
  command.add_option("--sysfs", watch.sysfs, "Where sysfs is mounted")
      ->envname("BURNIN_SYSFS")
      ->capture_default_str();
  addParsed(command, "--watch-period", watch.period, positiveDuration, "Between health readings; 1s")
      ->envname("BURNIN_WATCH_PERIOD");
  addParsed(command, "--watch-timeout", watch.patience, positiveDuration, "For one health reading; 90s")
      ->envname("BURNIN_WATCH_TIMEOUT");
  command.add_flag_callback(
      "--kernel-log", [&watch] { watch.kernelLog = readKernelLog; },
      "Read the kernel's log; needs CAP_SYSLOG");
}

inline void addReporting(CLI::App& command, TestOptions& options) {
  command.add_option("--termination-log", options.terminationLog, "File that receives the summary");
  command.add_option("--judged", options.judged, "Devices' measurements whose ranges the summary must keep")
      ->delimiter(',')
      ->expected(1, kMaxJudged)
      ->allow_extra_args(false);
  addWatch(command, options.watch);
}

inline CLI::App& addTest(CLI::App& app, const std::string& name, const std::string& description,
                         TestOptions& options) {
  auto& command = *app.add_subcommand(name, description);
  addParsed(command, "--timeout", options.timeout, positiveDuration, "End as Inconclusive after this long");
  command
      .add_flag("--share-gpus", options.sharesGpus, "On one node, start even if other processes use its GPUs")
      ->envname("BURNIN_SHARE_GPUS");
  addReporting(command, options);
  return command;
}

inline CLI::Option* addDevices(CLI::App& command, TestOptions& options) {
  return addParsed(command, "--devices", options.watch.devices, between(0, kMaxDevices),
                   "GPUs on each node; 0 uses the CPUs")
      ->required();
}

}  // namespace burnin::worker
