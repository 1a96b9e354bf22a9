#include <CLI/CLI.hpp>

#include <cstdlib>
#include <iostream>
#include <random>

#include "core/formats/hostfile.hpp"
#include "workload-images/worker/bundle.hpp"
#include "workload-images/worker/group/group.hpp"
#include "workload-images/worker/group/node.hpp"
#include "workload-images/worker/health/health.hpp"
#include "workload-images/worker/hpl/hpl.hpp"
#include "workload-images/worker/report.hpp"
#include "workload-images/worker/sdc/faults.hpp"
#include "workload-images/worker/sdc/sdc.hpp"

namespace burnin::worker {
namespace {

constexpr int kMaxDevices = 64;
constexpr int kMaxNodes = 10000;
// The rest is for mailboxes and for code that is loaded later.
constexpr int kMostMemoryPercent = 97;

struct Arguments {
  std::optional<Duration> timeout;
  std::string terminationLog;
  std::string destination;
  WatchOptions watch;
  sdc::Options sdc;
  HplOptions hpl;
  GroupOptions group;
  int nodes = 0;
  std::string job;
  std::string domain;
};

/// An option whose text `parse` turns into `value`; what it throws is a usage error.
template <typename Value, typename Parse>
CLI::Option* addParsed(CLI::App& command, const std::string& name, Value& value, Parse parse,
                       const std::string& description) {
  const auto store = [&value, parse, name](const std::string& text) {
    try {
      value = parse(text);
    } catch (const std::exception& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  return command.add_option_function<std::string>(name, store, description);
}

// CLI11's own conversion wraps negative and oversized numbers around.
template <typename Number>
auto between(Number least, Number most) {
  return [=](const std::string& text) {
    const auto number = numberIn<Number>(text);
    if (number && *number >= least && *number <= most) return *number;
    throw std::invalid_argument("'" + text + "' is not a whole number from " + std::to_string(least) +
                                " to " + std::to_string(most));
  };
}

Duration positiveDuration(const std::string& text) {
  const auto duration = parseDuration(text);
  if (duration == Duration::zero()) throw std::invalid_argument("it must be longer than zero");
  return duration;
}

std::string hostName(const std::string& text) {
  if (!isHostName(text)) throw std::invalid_argument("'" + text + "' is no DNS name");
  return text;
}

int completionIndex(int nodes) {
  const char* index = std::getenv("JOB_COMPLETION_INDEX");
  try {
    return between(0, nodes - 1)(index != nullptr ? index : "");
  } catch (const std::invalid_argument& error) {
    throw CLI::ValidationError("JOB_COMPLETION_INDEX", error.what());
  }
}

[[noreturn]] void runTest(const Arguments& arguments, const std::function<ResultDocument(Stop&)>& test) {
  openTerminationLog(arguments.terminationLog);
  reportOnCrash(crashDocument());
  Stop stop(arguments.timeout);
  reportAndExit(documentOf([&] { return test(stop); }));
}

[[noreturn]] void runAlone(const Arguments& arguments,
                           const std::function<ResultDocument(Stop&, Watch&)>& test) {
  runTest(arguments, [&](Stop& stop) {
    stop.startClock();
    Watch watch(arguments.watch, stop);
    watch.guard(stop);
    const auto document = documentOf([&] {
      stop.throwIfDue();
      return test(stop, watch);
    });
    return watch.conclude(document, stop);
  });
}

// Unguarded, because a node that left early would keep the rest of its group waiting.
[[noreturn]] void runInGroup(const Arguments& arguments, const std::function<ResultDocument(Stop&)>& test) {
  runTest(arguments, [&](Stop& stop) {
    Watch watch(arguments.watch, stop);
    return watch.conclude(documentOf([&] { return test(stop); }), stop);
  });
}

[[noreturn]] void serveAsNode(const Arguments& arguments) {
  runInGroup(arguments, [&](const Stop& stop) {
    const SshKey key(arguments.group.sshKey, stop);
    return Node(*arguments.watch.devices, arguments.hpl.gpus, key).serveUntilReleased(stop);
  });
}

void addWatch(CLI::App& command, WatchOptions& watch) {
  command.add_option("--sysfs", watch.sysfs, "Where sysfs is mounted")
      ->envname("BURNIN_SYSFS")
      ->capture_default_str();
  addParsed(command, "--watch-period", watch.period, positiveDuration, "Between health readings; 1s")
      ->envname("BURNIN_WATCH_PERIOD");
  addParsed(command, "--watch-timeout", watch.patience, positiveDuration, "For one health reading; 90s")
      ->envname("BURNIN_WATCH_TIMEOUT");
}

CLI::App& addTest(CLI::App& app, const std::string& name, const std::string& description,
                  Arguments& arguments) {
  auto& command = *app.add_subcommand(name, description);
  addParsed(command, "--timeout", arguments.timeout, positiveDuration, "End as Inconclusive after this long");
  command.add_option("--termination-log", arguments.terminationLog, "File that receives the summary");
  addWatch(command, arguments.watch);
  return command;
}

CLI::Option* addDevices(CLI::App& command, Arguments& arguments) {
  return addParsed(command, "--devices", arguments.watch.devices, between(0, kMaxDevices),
                   "GPUs on each node; 0 uses the CPUs")
      ->required();
}

CLI::Option* addSshKey(CLI::App& command, Arguments& arguments) {
  return command.add_option("--ssh-key", arguments.group.sshKey, "The job's private key")
      ->check(CLI::ExistingFile);
}

void addHealth(CLI::App& app, Arguments& arguments) {
  auto& command = addTest(app, "health", "Check the GPUs and RDMA ports, with no load", arguments);
  addDevices(command, arguments);
  command.callback([&] { runTest(arguments, [&](Stop& stop) { return runHealth(arguments.watch, stop); }); });
}

void addSdcWork(CLI::App& command, sdc::Options& options) {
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

void addSdc(CLI::App& app, Arguments& arguments) {
  auto& command = addTest(app, "sdc", "Look for silent data corruption", arguments);
  auto& options = arguments.sdc;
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
  addDevices(command, arguments)->required(false)->description("GPUs that the cuda back end must find");
  command.callback([&] {
    if (options.backend == "cpu") arguments.watch.devices = 0;
    options.devices = arguments.watch.devices.value_or(0);
    runAlone(arguments, [&](const Stop& stop, Watch& watch) {
      const auto keep = [&](const ResultDocument& failure) { watch.reportOnCrash(failure); };
      return sdc::runSdc(options, stop, {printLine, keep});
    });
  });
}

[[noreturn]] void runHpl(Arguments& arguments) {
  auto& group = arguments.group;
  arguments.hpl.devices = *arguments.watch.devices;
  if (arguments.nodes > 0) {
    if (completionIndex(arguments.nodes) > 0) serveAsNode(arguments);
    group.hosts = indexedJobHosts(arguments.job, arguments.domain, arguments.nodes);
    runInGroup(arguments, [&](Stop& stop) { return serveAndLaunchHpl(arguments.hpl, group, stop); });
  }
  if (!group.hosts.empty())
    runTest(arguments, [&](Stop& stop) { return launchHpl(arguments.hpl, group, stop); });
  if (!group.sshKey.empty()) throw CLI::RequiresError("--ssh-key", "--hostfile or --nodes");
  runAlone(arguments, [&](Stop& stop, Watch& /*watch*/) { return runHplOnThisNode(arguments.hpl, stop); });
}

void addHpl(CLI::App& app, Arguments& arguments) {
  auto& command = addTest(app, "hpl", "Run HPL on this node or across several", arguments);
  auto& hpl = arguments.hpl;
  addDevices(command, arguments);
  addParsed(command, "--problem-size", hpl.size.n, between(1, INT32_MAX), "N; by default sized from memory");
  addParsed(command, "--block-size", hpl.size.nb, between(1, INT32_MAX), "NB; 1024 on GPUs, 192 on CPUs");
  command.add_option("--script", hpl.script, "What each rank runs")->capture_default_str();

  auto* key = addSshKey(command, arguments);
  const auto readHosts = [](const std::string& file) { return parseHostfile(readFile(file)); };
  auto* hostfile = addParsed(command, "--hostfile", arguments.group.hosts, readHosts, "MPIJob: the hosts");
  auto* nodes =
      addParsed(command, "--nodes", arguments.nodes, between(1, kMaxNodes), "Indexed Job: its pods");
  auto* job = addParsed(command, "--job", arguments.job, hostName, "Indexed Job: its name");
  auto* domain =
      addParsed(command, "--domain", arguments.domain, hostName, "Indexed Job: its Service's name");
  hostfile->needs(key)->excludes(nodes);
  nodes->needs(key, job, domain);
  job->needs(nodes);
  domain->needs(nodes);
  command.callback([&] { runHpl(arguments); });
}

void addNode(CLI::App& app, Arguments& arguments) {
  auto& command = *app.add_subcommand("node", "Serve a multi-node job until its launcher has finished");
  command.add_option("--termination-log", arguments.terminationLog, "File that receives the summary");
  addDevices(command, arguments);
  addWatch(command, arguments.watch);
  addSshKey(command, arguments)->required();
  command.callback([&] { serveAsNode(arguments); });
}

void addPeer(CLI::App& app, Arguments& arguments) {
  auto& peer = *app.add_subcommand("peer", "What a launcher runs on its nodes")->require_subcommand(1);
  auto& describe = *peer.add_subcommand("describe", "Print what this node offers");
  addDevices(describe, arguments);
  describe.callback([&] {
    runTest(arguments, [&](const Stop& stop) {
      return toDocument(examineThisNode(*arguments.watch.devices, arguments.hpl.gpus, stop));
    });
  });
  peer.add_subcommand("store", "Keep standard input for the ranks")->callback([] {
    storeGroupInput(std::cin);
  });
  peer.add_subcommand("release", "Tell this node to report and exit")->callback(releaseThisNode);
}

void addInstall(CLI::App& app, Arguments& arguments) {
  auto& command =
      *app.add_subcommand("install", "Copy the bundle to a folder that will be mounted at /burnin");
  command.add_option("folder", arguments.destination)->required();
  command.callback([&] { installBundle(arguments.destination); });
}

}  // namespace
}  // namespace burnin::worker

int main(int argc, char** argv) {
  using namespace burnin::worker;
  stopOnSignals();
  CLI::App app("Runs one burn-in test on this machine and prints its result document.", "burnin-worker");
  app.set_version_flag("--version", BURNIN_VERSION);
  app.require_subcommand(1);
  Arguments arguments;
  for (const auto add : {addHealth, addSdc, addHpl, addNode, addInstall, addPeer}) add(app, arguments);
  try {
    app.parse(argc, argv);
    return kExitPassed;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kExitPassed : kExitUsage;
  } catch (const std::exception& error) {
    std::cerr << "burnin-worker: " << error.what() << '\n';
    return kExitInconclusive;
  }
}
