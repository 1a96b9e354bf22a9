#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <atomic>
#include <mutex>
#include <thread>

#include "bench/fleet/score.hpp"

namespace burnin::fleet {
namespace {

using Scores = std::array<Score, 3>;

struct Options {
  unsigned fleets = 1000;
  unsigned firstSeed = 0;
  unsigned threads = std::max(1U, std::thread::hardware_concurrency());
  bool trace = false;
  Settings settings;
};

std::string share(const Count& count) {
  return fmt::format(
      "{} of {} ({:.2f}%)", count.hits, count.of,
      100.0 * static_cast<double>(count.hits) / static_cast<double>(std::max<size_t>(1, count.of)));
}

Count within(const std::map<int, size_t>& rounds, int most) {
  Count count;
  for (const auto& [taken, searches] : rounds) {
    count.of += searches;
    if (taken <= most) count.hits += searches;
  }
  return count;
}

std::string describeRounds(const std::map<int, size_t>& rounds, int most) {
  return rounds.empty() ? ""
                        : fmt::format("{}; at most {}", share(within(rounds, most)), rounds.rbegin()->first);
}

void printTable(const Scores& scores) {
  const auto row = [&](const char* measure, const auto& cellOf) {
    fmt::print("| {} | {} | {} | {} |\n", measure, cellOf(scores[0]), cellOf(scores[1]), cellOf(scores[2]));
  };
  fmt::print("| Measure | gpu-burnin | Blame the group | Bisection |\n|---|---|---|---|\n");
  row("Healthy nodes tainted", [](const Score& score) { return share(score.healthyBlamed); });
  row("Persistent faults named", [](const Score& score) { return share(score.persistentNamed); });
  row("Faults that strike half of their runs named",
      [](const Score& score) { return share(score.intermittentNamed); });
  row("Culprits within 2 extra rounds", [](const Score& score) { return describeRounds(score.rounds, 2); });
  row("Within 3, where proven partners are scarce",
      [](const Score& score) { return describeRounds(score.roundsWhenScarce, 3); });
  row("Mean time to the culprit, in runs", [](const Score& score) {
    const auto searches = within(score.rounds, 0).of + within(score.roundsWhenScarce, 0).of;
    return searches == 0 ? "" : fmt::format("{:.1f}", score.elapsed / static_cast<double>(searches));
  });
  row("Runs for each node", [](const Score& score) {
    return fmt::format("{:.1f}", static_cast<double>(score.nodeRuns) / static_cast<double>(score.nodes));
  });
  const auto& ours = scores[0];
  fmt::print(
      "\nBad switches with a finding: {}\nHealthy nodes left Inconclusive where the network is good: {}\n"
      "Fleets with a finding that has no cause: {}\n",
      share(ours.badSwitchesFound), share(ours.healthyUndecided), share(ours.fleetsWithFalseFindings));
}

bool meetsTargets(const Score& score) {
  const auto isWhole = [](const Count& count) { return count.hits == count.of; };
  return score.endless == 0 && score.healthyBlamed.hits == 0 && isWhole(score.persistentNamed) &&
         10 * score.intermittentNamed.hits >= 9 * score.intermittentNamed.of &&
         isWhole(within(score.rounds, 2)) && isWhole(within(score.roundsWhenScarce, 3));
}

void printFaults(const World& world) {
  const auto describe = [](const Fault& fault) {
    constexpr std::array kEffects{"wrong", "crashes", "slow", "goes down"};
    return fmt::format("{}{}{}", kEffects.at(static_cast<size_t>(fault.effect)),
                       fault.onlyInGroups ? " in groups" : "", fault.intermittent ? " at times" : "");
  };
  for (size_t i = 0; i < world.machines.size(); ++i) {
    if (const auto& fault = world.machines[i].fault) fmt::print("n{:04} {}\n", i, describe(*fault));
  }
  for (const auto& link : world.links)
    fmt::print("link n{:04} n{:04} {}\n", link.one, link.other, describe(link.fault));
  if (const auto& bad = world.badSwitch)
    fmt::print("{} of r{} {}\n", bad->onlyUplink ? "uplink" : "switch", bad->rack, describe(bad->fault));
}

bool benchmark(const Options& options) {
  Scores scores;
  std::mutex mutex;
  std::atomic<unsigned> next = 0;
  const auto work = [&] {
    for (unsigned i = next++; i < options.fleets; i = next++) {
      const World world{options.firstSeed + i, options.settings};
      if (options.trace) printFaults(world);
      const std::array judgements{runCampaign(world, options.trace), blameWholeGroups(world), bisect(world)};
      const std::scoped_lock lock{mutex};
      for (size_t judge = 0; judge < scores.size(); ++judge) {
        const auto misses = scores.at(judge).add(world, judgements.at(judge));
        if (judge == 0 && !misses.empty())
          fmt::print(stderr, "seed {}, {} nodes:{}\n", options.firstSeed + i, world.machines.size(), misses);
      }
    }
  };
  {
    std::vector<std::jthread> threads;
    while (threads.size() < (options.trace ? 1 : options.threads)) threads.emplace_back(work);
  }
  printTable(scores);
  return meetsTargets(scores[0]);
}

}  // namespace
}  // namespace burnin::fleet

int main(int argc, char** argv) {
  burnin::fleet::Options options;
  auto& settings = options.settings;
  CLI::App app(
      "Runs campaigns on simulated fleets with known faults. The exit code is 1 if a target is missed.",
      "burnin-fleets");
  app.option_defaults()->always_capture_default();
  app.add_option("--fleets", options.fleets)->check(CLI::Range(1, 1000000));
  app.add_option("--first-seed", options.firstSeed);
  app.add_option("--threads", options.threads)->check(CLI::Range(1, 1024));
  app.add_option("--fewest-nodes", settings.fewestNodes)->check(CLI::Range(3, 5000));
  app.add_option("--most-nodes", settings.mostNodes)->check(CLI::Range(3, 5000));
  app.add_option("--iterations", settings.iterations)->check(CLI::Range(1, 100));
  const auto setSpread = [&](double percent) { settings.leastSpread = settings.mostSpread = percent / 100; };
  app.add_option_function<double>("--spread", setSpread, "Percent between healthy nodes; 0 to 1 by default")
      ->check(CLI::Range(0.0, 10.0));
  app.add_flag("--trace", options.trace, "Print the faults, runs and verdicts");
  try {
    app.parse(argc, argv);
    if (settings.fewestNodes > settings.mostNodes)
      throw CLI::ValidationError("--fewest-nodes", "it is above --most-nodes");
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return burnin::fleet::benchmark(options) ? 0 : 1;
}
