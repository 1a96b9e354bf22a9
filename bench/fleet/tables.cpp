#include "bench/fleet/tables.hpp"

#include <fmt/format.h>

namespace burnin::fleet {
namespace {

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

}  // namespace

std::string share(const Count& count) {
  return fmt::format(
      "{} of {} ({:.2f}%)", count.hits, count.of,
      100.0 * static_cast<double>(count.hits) / static_cast<double>(std::max<size_t>(1, count.of)));
}

void printWorldHeader() {
  fmt::print(
      "| World | Healthy tainted | Lasting faults failed | Or in a finding | Or warned of | Intermittent "
      "failed | "
      "Healthy Inconclusive | Runs a node |\n|---|---|---|---|---|---|---|---|\n");
}

void printWorld(const std::string& name, const Score& score) {
  const auto of = [](const Count& count) {
    return count.of == 0 ? "" : fmt::format("{} of {}", count.hits, count.of);
  };
  fmt::print("| `{}` | {} | {} | {} | {} | {} | {} | {:.1f} |\n", name, of(score.healthyBlamed),
             of(score.persistentNamed), score.persistentFound.hits, score.persistentWarned.hits,
             of(score.intermittentNamed), of(score.healthyUndecided),
             static_cast<double>(score.nodeRuns) / static_cast<double>(score.nodes));
  std::fflush(stdout);
}

void printComparison(const std::string& name, const Scores& scores) {
  const auto row = [&](const char* measure, const auto& cellOf) {
    fmt::print("| {} | {} | {} | {} |\n", measure, cellOf(scores[0]), cellOf(scores[1]), cellOf(scores[2]));
  };
  fmt::print("\n| `{}` | gpu-burnin | Blame the group | Bisection |\n|---|---|---|---|\n", name);
  row("Healthy nodes tainted", [](const Score& score) { return share(score.healthyBlamed); });
  row("Lasting faults failed", [](const Score& score) { return share(score.persistentNamed); });
  row("Faults that strike half of their runs failed",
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
      "\nBad switches with a finding: {}\n"
      "Fleets with a finding that has no cause: {}\n",
      share(ours.badSwitchesFound), share(ours.fleetsWithFalseFindings));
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

}  // namespace burnin::fleet
