#include <fmt/core.h>

#include "bench/bench.hpp"
#include "bench/rivals.hpp"
#include "tests/fixtures/small_device.hpp"
#include "workload-images/worker/sdc/backend.hpp"
#include "workload-images/worker/sdc/faults.hpp"
#include "workload-images/worker/sdc/sdc.hpp"

namespace burnin::sdc {
namespace {

struct Trial {
  ResultDocument document;
  RivalEvidence rivals;
};

/// One device alone, which no sibling helps: a rehearsal, and one iteration. The run is not told of the
/// fault.
Trial runTrial(const DetectionOptions& options, const std::string& fault, uint64_t seed) {
  Trial trial;
  auto backend = openBackend(options.backend);
  auto device = std::move(backend.devices.at(seed % backend.devices.size()));
  if (options.small) device = std::make_unique<SmallDevice>(std::move(device), Shape{256, 256, 496});
  if (!fault.empty()) device = withFault(std::move(device), fault, seed, kernelsNamed({}));
  backend.devices.clear();
  backend.devices.push_back(std::make_unique<RivalWatch>(std::move(device), trial.rivals));

  Options run{.backend = options.backend, .seed = seed, .rehearse = true};
  if (options.small) run.memoryPercent = 0;
  trial.document = runSdc(run, std::move(backend), Stop{});
  return trial;
}

void printRow(const std::string& fault, unsigned trials, unsigned ours, unsigned repeats,
              const std::string& sums) {
  fmt::print("| {} | {} | {} | {} | {} |\n", fault, trials, ours, repeats, sums);
  std::fflush(stdout);
}

void explain(const Trial& trial, const std::string& fault, uint64_t seed) {
  fmt::print(stderr, "{}, seed {}: {} {}\n", fault, seed, nameOf(trial.document.verdict),
             trial.document.message);
}

}  // namespace

bool benchmarkDetection(const DetectionOptions& options) {
  fmt::print("| Fault | Trials | Our alarms | Repeats compared | Sums compared |\n|---|---|---|---|---|\n");
  std::vector<RivalEvidence> healthy;
  const unsigned cleanTrials = std::max(options.cleanTrials, options.trials);
  unsigned falseAlarms = 0;
  unsigned repeatsAlarms = 0;
  for (uint64_t seed = 0; seed < cleanTrials; ++seed) {
    auto trial = runTrial(options, "", seed);
    if (trial.document.verdict != Verdict::Passed) {
      ++falseAlarms;
      explain(trial, "clean", seed);
    }
    repeatsAlarms += trial.rivals.repeatsDiffer ? 1 : 0;
    if (seed < options.trials) healthy.push_back(std::move(trial.rivals));
  }
  printRow("none", cleanTrials, falseAlarms, repeatsAlarms, "the reference");

  bool met = falseAlarms == 0;
  for (const auto& fault : faultNames()) {
    if (!corrupts(fault)) continue;
    unsigned ours = 0;
    unsigned repeats = 0;
    unsigned sums = 0;
    for (uint64_t seed = 0; seed < options.trials; ++seed) {
      const auto trial = runTrial(options, fault, seed);
      if (trial.document.verdict == Verdict::Failed) {
        ++ours;
      } else {
        explain(trial, fault, seed);
      }
      repeats += trial.rivals.repeatsDiffer ? 1 : 0;
      sums += trial.rivals.sumsDifferFrom(healthy[seed]) ? 1 : 0;
    }
    printRow("`" + fault + "`", options.trials, ours, repeats, std::to_string(sums));
    met = met && ours == options.trials;
  }
  return met;
}

}  // namespace burnin::sdc
