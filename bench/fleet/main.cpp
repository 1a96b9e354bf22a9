#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <atomic>
#include <mutex>
#include <thread>

#include "bench/fleet/replays.hpp"
#include "bench/fleet/tables.hpp"
#include "bench/fleet/worlds.hpp"

namespace burnin::fleet {
namespace {

namespace fs = std::filesystem;

struct Options {
  size_t nodes = 30'000;
  unsigned firstSeed = 2'000'000;
  unsigned threads = std::max(1U, std::thread::hardware_concurrency());
  std::vector<std::string> parts;
  fs::path data = "../shared/fleets";
  /// Whether to read the one file that the rules were tuned on, in place of the others.
  bool tuning = false;
  bool trace = false;

  bool wants(const std::string& part) const { return parts.empty() || std::ranges::count(parts, part) > 0; }

  std::vector<fs::path> a100Files() const {
    if (tuning) return {data / "perlmutter-a100-gemm-1.csv"};
    return {data / "perlmutter-a100-gemm-2.csv", data / "perlmutter-a100-gemm-3.csv"};
  }
};

bool isWhole(const Count& count) { return count.hits == count.of; }

/// Prints a row, and tells whether its target is met.
bool row(const std::string& measure, const std::string& figure, bool isMet = true) {
  fmt::print("| {} | {}{} |\n", measure, figure, isMet ? "" : " (missed)");
  return isMet;
}

bool replayPairsOf(const std::string& model, const PairFigures& pairs) {
  std::set<std::string> measurements;
  for (const auto& [name, figure] : pairs.begin()->second) measurements.insert(name);
  const auto score = replayPairs(pairs, measurements);
  const bool isGood = model == "H100-b";
  return row(model + " pairs",
             fmt::format("{} of {} passed; {} findings; tainted: {}", score.passed.hits, score.passed.of,
                         score.findings,
                         score.tainted.empty() ? "none" : fmt::format("{}", fmt::join(score.tainted, " "))),
             isGood ? isWhole(score.passed)
                    : score.findings > 0 && score.tainted.size() == score.tainted.count("n20"));
}

bool replayAll(const Options& options) {
  fmt::print("| Measure | Figure |\n|---|---|\n");
  bool met = true;
  for (const auto& [name, files] :
       {std::pair{"A100", options.a100Files()}, {"V100", {options.data / "longhorn-v100-sgemm.csv"}}}) {
    const auto score = replayProducts(readFleets(files), 16);
    met &= row(fmt::format("Steady {} nodes that do not pass", name), share(score.steadyNotPassed),
               score.steadyNotPassed.hits == 0);
    met &= row("Those with a warning", share(score.steadyWarned),
               std::string_view{name} != "A100" || 50 * score.steadyWarned.hits <= score.steadyWarned.of);
    if (score.droppersNamed.of == 0) continue;
    met &= row("Nodes named whose GPU dropped twice",
               fmt::format("{}; {} failed", share(score.droppersNamed), score.droppersFailed),
               isWhole(score.droppersNamed));
  }
  const auto training = replayTraining(readFleets({options.data / "tacc-training-step.csv"}));
  met &= row("Training: nodes within 8% that do not pass", share(training.withinLimitNotPassed),
             training.withinLimitNotPassed.hits == 0);
  row("Those 3 to 8% behind that are named", share(training.behindNamed));
  row("Those further behind that are named",
      fmt::format("{}; {} failed", share(training.pastLimitNamed), training.pastLimitFailed));
  for (const auto& [model, pairs] : readPairs(options.data / "h100-nccl-pairs.csv"))
    met &= replayPairsOf(model, pairs);
  const double runs = std::max(runsToClearOneCrash(512, 512), runsToClearOneCrash(512, 1024));
  met &= row("Runs for each member to clear one crash of 512 nodes", fmt::format("{:.1f}", runs), runs <= 3);
  fmt::print("\n");
  return met;
}

bool comparesWithBisection(const NamedWorld& world) { return world.name.ends_with("-network"); }

Scores scoreWorld(const Options& options, const NamedWorld& named) {
  std::vector<World> fleets;
  for (size_t nodes = 0; nodes < options.nodes; nodes += fleets.back().machines.size())
    fleets.emplace_back(options.firstSeed + fleets.size(), named.settings);
  Scores scores;
  std::mutex mutex;
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = next++; i < fleets.size(); i = next++) {
      const auto& world = fleets[i];
      if (options.trace) printFaults(world);
      std::vector judgements{runCampaign(world, options.trace)};
      if (comparesWithBisection(named))
        judgements.insert(judgements.end(), {blameWholeGroups(world), bisect(world)});
      const std::scoped_lock lock{mutex};
      for (size_t judge = 0; judge < judgements.size(); ++judge) {
        const auto misses = scores.at(judge).add(world, judgements[judge]);
        if (judge == 0 && !misses.empty())
          fmt::print(stderr, "{}, seed {}, {} nodes:{}\n", named.name, options.firstSeed + i,
                     world.machines.size(), misses);
      }
    }
  };
  {
    std::vector<std::jthread> threads;
    while (threads.size() < (options.trace ? 1 : options.threads)) threads.emplace_back(work);
  }
  return scores;
}

bool meetsTargets(const Settings& settings, const Score& score) {
  const auto& warned = score.persistentWarned;
  return score.endless == 0 && 10'000 * score.healthyBlamed.hits <= score.healthyBlamed.of &&
         (settings.onlyLoss ? 20 * warned.hits >= 19 * warned.of : isWhole(score.persistentFound));
}

bool benchmark(const Options& options) {
  std::shared_ptr<const Noise> noise;
  bool met = true;
  if (fs::exists(options.data)) {
    auto files = options.a100Files();
    if (!options.tuning) files.push_back(options.data / "longhorn-v100-sgemm.csv");
    noise = std::make_shared<Noise>(noiseOf(readFleets(files)));
    if (options.wants("replays")) met = replayAll(options);
  } else {
    fmt::print("There is no folder {}, so all that needs measured fleets is left out.\n\n",
               options.data.string());
  }
  printWorldHeader();
  std::vector<std::pair<std::string, Scores>> compared;
  for (const auto& world : allWorlds(noise)) {
    if (!options.wants(world.name)) continue;
    const auto scores = scoreWorld(options, world);
    const bool isMet = meetsTargets(world.settings, scores[0]);
    printWorld(world.name, scores[0]);
    if (!isMet) fmt::print(stderr, "{} misses a target\n", world.name);
    met = met && isMet;
    if (comparesWithBisection(world)) compared.emplace_back(world.name, scores);
  }
  for (const auto& [name, scores] : compared) printComparison(name, scores);
  return met;
}

}  // namespace
}  // namespace burnin::fleet

int main(int argc, char** argv) {
  burnin::fleet::Options options;
  CLI::App app("Runs campaigns on measured and simulated fleets. The exit code is 1 if a target is missed.",
               "burnin-fleets");
  app.option_defaults()->always_capture_default();
  std::vector<std::string> parts{"replays"};
  for (const auto& world : burnin::fleet::allWorlds(std::make_shared<burnin::fleet::Noise>()))
    parts.push_back(world.name);
  app.add_option("PART", options.parts, "All by default")->check(CLI::IsMember(parts));
  app.add_option("--nodes", options.nodes, "How many to simulate in each world")
      ->check(CLI::Range(1, 10'000'000));
  app.add_option("--first-seed", options.firstSeed);
  app.add_option("--threads", options.threads)->check(CLI::Range(1, 1024));
  app.add_option("--data", options.data, "The folder of the measured fleets");
  app.add_flag("--tuning", options.tuning,
               "Use the A100 file that the rules were tuned on, and not the others");
  app.add_flag("--trace", options.trace, "Print the faults, runs and verdicts");
  try {
    app.parse(argc, argv);
    return burnin::fleet::benchmark(options) ? 0 : 1;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "burnin-fleets: {}\n", error.what());
    return 2;
  }
}
