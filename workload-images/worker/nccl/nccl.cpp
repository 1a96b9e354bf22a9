#include "workload-images/worker/nccl/nccl.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/api/statistics.hpp"
#include "workload-images/worker/nccl/verdict.hpp"
#include "workload-images/worker/report.hpp"

namespace burnin::worker {
namespace {

struct CollectiveNames {
  const char* collective;
  const char* program;
};

/// By Collective.
constexpr std::array<CollectiveNames, 3> kNames{
    {{"AllReduce", "all_reduce_perf"}, {"AllGather", "all_gather_perf"}, {"AllToAll", "alltoall_perf"}}};

constexpr uint64_t kSizeFactor = 4;
// Small messages take other protocols, whose values are worth checking too.
constexpr uint64_t kSmallestBytes = 4096;
// One NIC is saturated well below this.
constexpr uint64_t kLargestOnRail = uint64_t{1} << 30U;
// A summary has room for only so many measurements.
constexpr size_t kMaxListedRails = 16;

const CollectiveNames& namesOf(Collective collective) { return kNames.at(static_cast<size_t>(collective)); }

/// Where an image has both builds, the plain name is the one without MPI.
std::string findProgram(const std::string& name) {
  if (const auto path = findOnPath(name + "_mpi")) return *path;
  for (const auto& path :
       {"/usr/local/bin/" + name + "_mpi", "/workspace/microbenchmarks/nccl_tests/" + name}) {
    if (std::filesystem::exists(path)) return path;
  }
  if (const auto path = findOnPath(name)) return *path;
  throw Inconclusive(reasons::kToolMissing,
                     name + " is not on PATH; the image must have nccl-tests, built for MPI");
}

/// The series of sizes must end on the largest exactly.
std::vector<std::string> commandFor(Collective collective, uint64_t largest) {
  auto smallest = largest;
  while (smallest % kSizeFactor == 0 && smallest / kSizeFactor >= kSmallestBytes) smallest /= kSizeFactor;
  return {findProgram(namesOf(collective).program),
          "-b",
          std::to_string(smallest),
          "-e",
          std::to_string(largest),
          "-f",
          std::to_string(kSizeFactor),
          "-g",
          "1",
          "-c",
          "1",
          "-w",
          "5",
          "-n",
          "20"};
}

class Suite {
 public:
  Suite(const NcclOptions& options, const NcclJob& job) : options_(options), job_(job) {}

  ResultDocument run() {
    for (size_t i = 0; i < kNames.size(); ++i) {
      const auto collective = static_cast<Collective>(i);
      if (!options_.collectives.empty() && !options_.collectives.contains(collective)) continue;
      const auto outcome = runOnce(collective, options_.largestBytes, std::nullopt);
      if (auto objection = objectionTo(outcome)) return *objection;
      noteCollective(outcome);
    }
    std::vector<double> rails;
    for (int rail = 0; hasRails() && rail < job_.gpusPerNode; ++rail) {
      const auto outcome =
          runOnce(Collective::AllReduce, std::min(options_.largestBytes, kLargestOnRail), rail);
      if (auto objection = objectionTo(outcome)) return *objection;
      rails.push_back(outcome.report.main.busBandwidthAtLargest);
    }
    if (!rails.empty()) noteRails(rails);
    return passed_;
  }

 private:
  bool hasRails() const { return options_.rails && job_.nodes > 1 && job_.gpusPerNode > 1; }

  Variables debugVariables() const {
    return job_.userSetsDebug ? Variables{} : Variables{{"NCCL_DEBUG", "WARN"}};
  }

  NcclOutcome runOnce(Collective collective, uint64_t largestBytes, std::optional<int> rail) {
    NcclOutcome outcome{.title = namesOf(collective).collective,
                        .ranks = job_.nodes * (rail ? 1 : job_.gpusPerNode),
                        .mustNameNetwork = job_.mustNameNetwork};
    if (rail) outcome.title += fmt::format(" on rail {}", *rail);
    printLine(fmt::format("nccl: {}, {} ranks", outcome.title, outcome.ranks));
    NcclLogReader reader;
    outcome.run = job_.run({.arguments = commandFor(collective, largestBytes),
                            .variables = debugVariables(),
                            .rail = rail,
                            .traffic = Traffic::Nccl},
                           [&](std::string_view line) { reader.read(line); });
    if (outcome.run.exit.endedInLine) reader.noteUnfinishedLine();
    outcome.report = reader.report();
    return outcome;
  }

  void noteCollective(const NcclOutcome& outcome) {
    const auto& test = outcome.report.main;
    passed_.measurements["bandwidth" + outcome.title] = test.busBandwidthAtLargest;
    passed_.message += fmt::format("; {} {:.1f} GB/s", outcome.title, test.busBandwidthAtLargest);
    if (passed_.log.empty()) passed_.log = outcome.run.log;
    // nccl-tests lowers the size to what fits the GPUs' memory.
    passed_.parameters.try_emplace("bytes", std::to_string(test.largestBytes));
    passed_.parameters.try_emplace("ranks", std::to_string(outcome.ranks));
  }

  void noteRails(const std::vector<double>& rails) {
    for (size_t rail = 0; rail < std::min(rails.size(), kMaxListedRails); ++rail) {
      passed_.measurements[fmt::format("bandwidthRail{}", rail)] = rails[rail];
    }
    const auto slowest = std::ranges::min_element(rails);
    passed_.measurements["bandwidthSlowestRail"] = *slowest;
    passed_.message += fmt::format("; the slowest rail is {}, with {:.1f} GB/s against a median of {:.1f}",
                                   slowest - rails.begin(), *slowest, medianOf(rails));
  }

  const NcclOptions& options_;
  const NcclJob& job_;
  ResultDocument passed_{.verdict = Verdict::Passed, .message = "no wrong values"};
};

}  // namespace

Collective collectiveNamed(const std::string& name) {
  const auto* found = std::ranges::find(kNames, name, &CollectiveNames::collective);
  if (found == kNames.end())
    throw std::invalid_argument("'" + name + "' is not AllReduce, AllGather or AllToAll");
  return static_cast<Collective>(found - kNames.begin());
}

ResultDocument runNccl(const NcclOptions& options, const NcclJob& job) {
  if (job.nodes * job.gpusPerNode < 2) {
    throw Inconclusive(reasons::kNothingTested, "a collective needs at least two GPUs");
  }
  return Suite(options, job).run();
}

ResultDocument runNccl(const NcclOptions& options, MpiJob& job) {
  return runNccl(options, {job.nodes(), job.gpusPerNode(), job.variable("NCCL_DEBUG").has_value(),
                           std::bind_front(&MpiJob::run, &job), job.needsNetworkEvidence()});
}

}  // namespace burnin::worker
