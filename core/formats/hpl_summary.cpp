#include "core/formats/hpl_summary.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>

namespace burnin {
namespace {

struct Group {
  HplConfiguration configuration;
  double bestSeconds = std::numeric_limits<double>::infinity();
  std::vector<HplProblem> requests;
};

using Key = std::tuple<int, int, int, int, bool, std::string, std::string>;
using Groups = std::map<Key, Group>;

Key keyOf(const HplRun& run) {
  const auto [n, nb, p, q] = run.problem;
  return {n, nb, p, q, run.mxp, run.precision, run.variant};
}

bool hasSpeed(const HplRun& run) { return run.ending == HplEnding::Passed && run.hasUsableSpeed(); }

void add(Group& group, const HplRun& run, const HostNames& hosts, size_t place) {
  auto& configuration = group.configuration;
  if (configuration.total == 0) configuration.example = run;
  configuration.total += run.count;
  if (run.ending == HplEnding::Failed) configuration.failed += run.count;
  if (run.ending == HplEnding::Unknown) configuration.unknown += run.count;
  if (run.ending == HplEnding::Incomplete) configuration.incomplete += run.count;
  configuration.hosts.insert(hosts.begin(), hosts.end());
  if (std::ranges::count(group.requests, run.requested) == 0) group.requests.push_back(run.requested);
  if (!hasSpeed(run)) return;
  configuration.bestGflops = std::max(configuration.bestGflops.value_or(run.gflops), run.gflops);
  configuration.worstGflops = std::min(configuration.worstGflops.value_or(run.gflops), run.gflops);
  configuration.speeds[place].emplace_back(run.gflops, run.count);
  group.bestSeconds = std::min(group.bestSeconds, run.seconds);
}

/// A dead run tells no variant, and perhaps only the sizes that it was asked for. It joins the
/// configuration that it must have had, if there is just one.
Key keyOfDead(const HplRun& run, const Groups& groups) {
  const auto [n, nb, p, q] = run.requested;
  const bool knowsRequest = n > 0 && nb > 0 && p > 0 && q > 0;
  std::vector<Key> fitting;
  for (const auto& [key, group] : groups) {
    const auto& example = group.configuration.example;
    if (example.mxp != run.mxp || example.precision != run.precision) continue;
    if (example.problem == run.problem ||
        (knowsRequest && std::ranges::count(group.requests, run.requested) > 0)) {
      fitting.push_back(key);
    }
  }
  return fitting.size() == 1 ? fitting.front() : keyOf(run);
}

double timesTheBest(const HplRun& run, const Group& group) {
  // HPL rounds times to hundredths, and HPL-MxP prints none. For one N, speed is the inverse of time.
  return group.bestSeconds >= 1 ? run.seconds / group.bestSeconds
                                : *group.configuration.bestGflops / run.gflops;
}

HplSlowness countSlow(const HplReport& report, Groups& groups, double slowFactor) {
  constexpr double kRounding = 1e-9;
  HplSlowness slowness;
  for (const auto* runs : {&report.runs, &report.laterRuns}) {
    for (const auto& run : *runs) {
      if (!hasSpeed(run)) continue;
      auto& group = groups.at(keyOf(run));
      const auto factor = timesTheBest(run, group);
      if (factor <= slowFactor + kRounding) continue;
      group.configuration.slow += run.count;
      slowness = {slowness.runs + run.count, std::max(slowness.factor, factor)};
    }
  }
  return slowness;
}

}  // namespace

std::optional<double> HplConfiguration::rangePercent() const {
  if (!bestGflops || !worstGflops) return std::nullopt;
  return 100 * ((*bestGflops - *worstGflops) / *bestGflops);
}

HplSummary summariseHpl(std::span<const HplReport* const> reports, std::optional<double> slowFactor) {
  Groups groups;
  for (size_t place = 0; place < reports.size(); ++place) {
    const auto& report = *reports[place];
    for (const auto& run : report.runs) add(groups[keyOf(run)], run, report.hosts, place);
    for (const auto& run : report.laterRuns) add(groups[keyOf(run)], run, report.hosts, place);
  }
  // Dead runs are matched with results only, so that the order of the reports does not matter.
  const auto withResults = groups;
  HplSummary summary;
  for (const auto* report : reports) {
    for (const auto& run : report->deadRuns)
      add(groups[keyOfDead(run, withResults)], run, report->hosts, summary.slowness.size());
    summary.slowness.push_back(slowFactor ? countSlow(*report, groups, *slowFactor) : HplSlowness{});
  }
  for (auto& [key, group] : groups) summary.configurations.push_back(std::move(group.configuration));
  return summary;
}

}  // namespace burnin
