#include "workload-images/worker/host/memory_stress.hpp"

#include <fmt/format.h>
#include <sys/shm.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <list>

#include "core/api/statistics.hpp"
#include "core/formats/host_tool_logs.hpp"
#include "machine/system/cpus.hpp"
#include "machine/system/kernel_files.hpp"
#include "machine/system/memory_policy.hpp"
#include "machine/system/resources.hpp"
#include "workload-images/worker/health/error_counters.hpp"
#include "workload-images/worker/report.hpp"
#include "workload-images/worker/tool_death.hpp"

namespace burnin::worker {
namespace {

using namespace std::chrono_literals;

constexpr int kStressAttempts = 3;

/// Where a node has enough huge pages, every stressapptest takes the segment with key 2, and they would spoil
/// each other's data. A segment of one byte in its place makes each use memory of its own.
class HugePageBlock {
 public:
  HugePageBlock()
      : id_(countIn("/proc/sys/vm/nr_hugepages") > 0U ? shmget(kKey, 1, IPC_CREAT | IPC_EXCL | 0600) : -1) {}
  ~HugePageBlock() {
    if (id_ >= 0) shmctl(id_, IPC_RMID, nullptr);
  }
  HugePageBlock(const HugePageBlock&) = delete;
  HugePageBlock& operator=(const HugePageBlock&) = delete;

 private:
  static constexpr key_t kKey = 2;
  int id_;
};

/// One stressapptest. It is killed at the end, since it would take minutes to end by itself.
struct Stressor {
  MemoryShare share;
  StressapptestLog log;
  Process process;

  Stressor(MemoryShare planned, const Command& command)
      : share(std::move(planned)), process(command, [this](std::string_view line) { log.read(line); }) {}
  ~Stressor() { process.send(SIGKILL); }
  Stressor(const Stressor&) = delete;
  Stressor& operator=(const Stressor&) = delete;

  bool passed() const {
    const auto& exit = process.exitStatus();
    return exit && exit->succeeded() && log.passed && log.mebibytes > 0;
  }
};

Command stressCommand(const Command& tool, const MemoryShare& share, Duration duration, bool inject) {
  const auto seconds = std::max(1s, std::chrono::duration_cast<std::chrono::seconds>(duration));
  auto command = tool;
  command.arguments.insert(command.arguments.end(),
                           {"-M", std::to_string(share.bytes / kMebibyte), "-m",
                            std::to_string(share.threads), "-s", std::to_string(seconds.count()), "-W"});
  // Smaller pages are copied more often, and later versions spoil only one copy in 50,000.
  if (inject) command.arguments.insert(command.arguments.end(), {"--force_errors", "-p", "65536"});
  return command;
}

/// False if the node got short of memory. The first miscompare or crash ends it too.
bool awaitStress(const std::list<Stressor>& stressors, uint64_t leastFree, const HostOptions& options,
                 const Stop& stop) {
  const auto ended = [](const Stressor& each) { return each.process.exitStatus().has_value(); };
  const auto wentWrong = [&](const Stressor& each) {
    return each.log.first || (ended(each) && !each.passed());
  };
  while (!std::ranges::all_of(stressors, ended) && std::ranges::none_of(stressors, wentWrong)) {
    stop.throwIfDue();
    if (freeMemory(readNumaNodes(options.sysfs)) < leastFree) return false;
    Process::serviceFor(2 * kTick);
  }
  return true;
}

/// Terabytes take a while to come back from a process that was killed.
void awaitReturnOfMemory(const HostOptions& options, const Stop& stop) {
  for (uint64_t before = 0, now = 0; (now = freeMemory(readNumaNodes(options.sysfs))) > before + kMebibyte;
       before = now) {
    stop.throwIfDue();
    Process::serviceFor(1s);
  }
}

/// The DIMMs whose counts of errors have grown.
std::vector<std::string> suspectDimms(std::map<std::string, MemoryErrors> before, const std::string& sysfs) {
  std::vector<std::string> labels;
  for (const auto& [place, now] : readMemoryErrors(sysfs)) {
    const auto& earlier = before[place].counts;
    if (!now.label.empty() && (now.counts.corrected > earlier.corrected || now.counts.fatal > earlier.fatal))
      labels.push_back(now.label);
  }
  return labels;
}

Finding miscompareOf(const Stressor& stressor, const std::vector<std::string>& dimms) {
  const auto& share = stressor.share;
  const auto& [address, actual, expected] = *stressor.log.first;
  auto message =
      fmt::format("memory on NUMA node {} gave back {:#018x} for {:#018x} at virtual address {:#x}",
                  share.node.id, actual, expected, address);
  if (stressor.log.miscompares > 1)
    message += fmt::format(", and {} more wrong values", stressor.log.miscompares - 1);
  if (!dimms.empty()) {
    message += fmt::format("; replace DIMM {}, which counted errors meanwhile", fmt::join(dimms, " and "));
  } else {
    const bool mayHaveSpilled = !share.bound && share.bytes > share.node.freeBytes;
    message += fmt::format("; test the DIMMs and the CPU of that node{}",
                           mayHaveSpilled ? ", and then the others'" : "");
  }
  return {share.node.name(),
          reasons::kMemoryMiscompare,
          message,
          Severity::Fail,
          {{"address", fmt::format("{:#x}", address)},
           {"wrongBits", fmt::format("{:#018x}", actual ^ expected)}}};
}

ResultDocument documentOfCrash(const Stressor& stressor) {
  const ProgramRun run{.exit = *stressor.process.exitStatus(), .log = stressor.process.logTail()};
  auto document =
      run.exit.succeeded()
          ? Inconclusive(reasons::kNoWork, "stressapptest exited with code 0, but checked no memory")
                .document()
          : toolDeath("stressapptest", run, {}).document();
  document.log = run.log;
  return document;
}

ResultDocument outcomeOf(const std::list<Stressor>& stressors, const std::vector<std::string>& dimms) {
  ResultDocument document{.verdict = Verdict::Passed};
  double tested = 0;
  double checked = 0;
  for (const auto& stressor : stressors) {
    tested += static_cast<double>(stressor.share.bytes) / kGibibyte;
    checked += stressor.log.mebibytes / 1024;
    if (!stressor.log.first) continue;
    document.findings.push_back(miscompareOf(stressor, dimms));
    document.verdict = Verdict::Failed;
    document.log = stressor.process.logTail();
  }
  if (document.verdict == Verdict::Failed) return document;
  for (const auto& stressor : stressors) {
    if (stressor.process.exitStatus() && !stressor.passed()) return documentOfCrash(stressor);
  }
  document.measurements = {{"memoryTestedGib", significant(tested)},
                           {"memoryCheckedGib", significant(checked)}};
  return document;
}

}  // namespace

std::vector<MemoryShare> planMemoryNow(const HostOptions& options) {
  auto nodes = readNumaNodes(options.sysfs);
  const auto cpus = allowedCpus();
  const MemoryLimits limits{freeMemory(nodes),
                            options.memoryPercent,
                            {cpus.begin(), cpus.end()},
                            usableResources().cpus,
                            allowedMemoryNodes()};
  const auto isOurs = [&](const NumaNode& node) {
    return std::ranges::any_of(cpus, [&](int cpu) { return node.cpus.contains(cpu); });
  };
  // A kernel without NUMA lists no node.
  if (std::ranges::none_of(nodes, isOurs))
    nodes = {{.cpus = limits.allowedCpus, .freeBytes = limits.freeBytes}};
  auto shares = planMemory(nodes, limits);
  if (shares.empty()) {
    throw Inconclusive(
        reasons::kOutOfMemory,
        fmt::format("only {} MiB of memory are free, too little to test", limits.freeBytes / kMebibyte));
  }
  return shares;
}

ResultDocument stressMemory(const Command& tool, const HostOptions& options, Clock::time_point end,
                            const Stop& stop) {
  // If memory runs out all the same, the kernel is to kill the stress, and nothing else on the node.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  const HugePageBlock block;
  const auto errorsBefore = readMemoryErrors(options.sysfs);
  // Taken once, so that an attempt cannot take what an earlier one had to leave.
  const auto leastFree = marginOf(freeMemory(readNumaNodes(options.sysfs))) / 2;
  const bool inject = options.fault == kMemoryFault;
  auto attempt = options;
  for (int tried = 0; tried < kStressAttempts; ++tried) {
    std::list<Stressor> stressors;
    for (const auto& share : planMemoryNow(attempt)) {
      printLine(fmt::format("host: stressing {} MiB on {}; threads: {}", share.bytes / kMebibyte,
                            share.node.name(), share.threads));
      const OnNode placed(share);
      const auto left = std::chrono::duration_cast<Duration>(end - Clock::now());
      stressors.emplace_back(share, stressCommand(tool, share, left, inject && stressors.empty()));
    }
    if (awaitStress(stressors, leastFree, options, stop) ||
        std::ranges::any_of(stressors, [](const Stressor& each) { return each.log.first.has_value(); }))
      return outcomeOf(stressors, suspectDimms(errorsBefore, options.sysfs));
    printLine("host: the node is getting short of memory, so the stress gives its own back");
    stressors.clear();
    awaitReturnOfMemory(options, stop);
    attempt.memoryPercent = std::max(1, attempt.memoryPercent / 2);
  }
  throw Inconclusive(reasons::kOutOfMemory,
                     "other work on the node kept taking the memory that the stress had left free");
}

}  // namespace burnin::worker
