#include "cli/plan/timetable.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "cli/plan/survey.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/schedule/capacity.hpp"

namespace burnin::cli {
namespace {

/// The sizes of the domains that `key` divides `members` into.
std::vector<double> domainSizes(const CampaignNodes& members, const std::string& key) {
  std::map<std::string_view, double> byDomain;
  for (const auto* member : members) ++byDomain[member->domain(key)];
  std::vector<double> sizes;
  sizes.reserve(byDomain.size());
  for (const auto& [domain, size] : byDomain) sizes.push_back(size);
  return sizes;
}

double pairsAmong(double nodes) { return nodes * (nodes - 1) / 2; }

double jobsOf(const Cohort& cohort, const Step& step) {
  const auto nodes = static_cast<double>(cohort.members.size());
  const auto& test = *step.test;
  if (step.shape != Shape::AllPairs) return std::ceil(test.iterations * nodes / cohort.groupSize);
  double pairs = pairsAmong(nodes);
  if (test.placement == Placement::Across) {
    for (const double size : domainSizes(cohort.members, test.topologyKey)) pairs -= pairsAmong(size);
  }
  return test.iterations * pairs;
}

void countWork(const Context& context, Timetable::Entry& entry) {
  const auto& cohort = entry.cohort;
  const auto& step = context.step(entry.step);
  const bool isAllPairs = step.shape == Shape::AllPairs;
  const int iterations = step.test->iterations;
  const Seconds jobTime = runTimeOf(*step.test, cohort.groupSize);
  entry.jobs = jobsOf(cohort, step);
  const double turns = isAllPairs ? 2 * entry.jobs / static_cast<double>(cohort.members.size()) : iterations;
  entry.running = turns * jobTime;

  const int atOnce = cohort.width / cohort.groupSize;
  entry.waves = std::ceil(entry.jobs / atOnce);
  for (const auto& [key, most] : context.spec.domainCaps)
    entry.waves = std::max(entry.waves, turns * std::ranges::max(domainSizes(cohort.members, key)) / most);
  // Each draw of groups waits for the last one's jobs to end.
  const double draws = cohort.groupSize == 1 || isAllPairs ? 0 : iterations;
  entry.time = std::max<Seconds>(entry.waves * jobTime,
                                 (entry.jobs - draws) * context.spec.startInterval + draws * jobTime);
}

}  // namespace

Timetable::Timetable(const Context& context, const std::vector<CampaignNodes>& pools) : context_(context) {
  CampaignNodes working;
  for (size_t pool = 0; pool < pools.size(); ++pool) {
    Cohorts cohorts{context, pools[pool]};
    std::unordered_set<const CampaignNode*> hasWork;
    for (int step = 0; step < context.stepCount(); ++step) {
      for (const auto* member : pools[pool]) {
        const auto& cohort = cohorts.of(*member, step);
        if (cohort.members.empty() || member != cohort.members.front() || cohort.groupSize == 0) continue;
        const auto isNeeded = [&](const CampaignNode* each) {
          return hasWorkIn(context, *each, context.test(step), cohort.groupSize);
        };
        if (std::ranges::none_of(cohort.members, isNeeded)) continue;
        auto& entry = entries_.emplace_back(Entry{pool, step, cohort});
        if (cohort.groupSize <= cohort.width) countWork(context, entry);
        if (entry.jobs > 0) hasWork.insert(cohort.members.begin(), cohort.members.end());
      }
    }
    std::ranges::copy_if(pools[pool], std::back_inserter(working),
                         [&](const CampaignNode* member) { return hasWork.contains(member); });
  }
  mostNodesAtOnce_ = largestGroup(context, working);
}

/// A pool's steps follow each other, and a step's cohorts run side by side. All share the caps and the start
/// interval.
Seconds Timetable::timeFor(const Due& due) const {
  std::map<size_t, std::map<int, Seconds>> byPoolAndStep;
  std::unordered_map<std::string_view, Seconds> byNode;
  double jobs = 0;
  for (const auto& entry : entries_) {
    double sum = 0;
    for (const auto* member : entry.cohort.members) {
      const double own = due(*member, entry.step);
      sum += own;
      byNode[member->name()] += own * entry.running;
    }
    const double mean = sum / static_cast<double>(entry.cohort.members.size());
    auto& longest = byPoolAndStep[entry.pool][entry.step];
    longest = std::max(longest, mean * entry.time);
    jobs += mean * entry.jobs;
  }
  Seconds time = jobs * context_.spec.startInterval;
  for (const auto& [pool, steps] : byPoolAndStep) {
    Seconds sum{};
    for (const auto& [step, longest] : steps) sum += longest;
    time = std::max(time, sum);
  }
  Seconds nodeTime{};
  for (const auto& [name, own] : byNode) {
    nodeTime += own;
    time = std::max(time, own);
  }
  return std::max(time, nodeTime / std::max(1, mostNodesAtOnce_));
}

}  // namespace burnin::cli
