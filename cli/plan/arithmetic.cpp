#include <algorithm>
#include <cmath>

#include "cli/plan/methods.hpp"
#include "core/api/reasons.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/schedule/capacity.hpp"
#include "core/campaign/schedule/pool.hpp"
#include "core/campaign/verdict/transitions.hpp"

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

struct NodeLap {
  Seconds running{};
  Seconds underLoad{};
  std::optional<Cause> doubt;
};

class Calculator {
 public:
  explicit Calculator(const Survey& survey)
      : survey_(survey), context_(survey.context()), spec_(context_.spec) {}

  Calculation calculate() {
    std::unordered_set<const CampaignNode*> fit;
    for (const auto* member : survey_.members()) {
      if (isFit(*member)) fit.insert(member);
    }
    CampaignNodes all;
    for (const auto& pool : survey_.pools()) {
      const auto members = select(pool, [&](const CampaignNode& member) { return fit.contains(&member); });
      addPool(members);
      all.insert(all.end(), members.begin(), members.end());
    }
    for (const auto* member : all) conclude(*member);
    std::ranges::sort(lap_.notPassed, {}, &NodeVerdict::node);
    addTotals(all);
    const double events = spec_.startInterval == Duration{} ? waves_ : static_cast<double>(lap_.jobs());
    return {lap_, effortOf(events, static_cast<double>(context_.observed.nodes.size()), nodeRuns_)};
  }

 private:
  /// If not, it gets the verdict that its wait would end in.
  bool isFit(const CampaignNode& member) {
    auto verdict = Verdict::Untested;
    auto cause = whyWithdrawn(context_, member);
    if (!cause) cause = whyOffLimits(spec_.nodes, *member.node);
    if (const auto obstacle = cause ? std::nullopt : obstacleOf(context_, member)) {
      cause = obstacle->cause;
      if (obstacle->kind == Obstacle::Kind::NoDevices) verdict = Verdict::Inconclusive;
      if (obstacle->kind == Obstacle::Kind::MissingDevices) verdict = Verdict::Failed;
    }
    if (cause) lap_.notPassed.push_back({member.name(), verdict, *cause});
    return !cause;
  }

  /// A pool's steps follow each other, and a step's cohorts run side by side.
  void addPool(const CampaignNodes& pool) {
    Cohorts cohorts{context_, pool};
    Seconds time{};
    for (int step = 0; step < context_.stepCount(); ++step) {
      Seconds longest{};
      for (const auto* member : pool) {
        const auto& cohort = cohorts.of(*member, step);
        if (member == cohort.members.front()) longest = std::max(longest, addCohort(cohort, step));
      }
      time += longest;
    }
    lap_.time = std::max(lap_.time, time);
  }

  double jobsOf(const Cohort& cohort, const Step& step) const {
    const auto nodes = static_cast<double>(cohort.members.size());
    const auto& test = *step.test;
    if (step.shape != Shape::AllPairs) return std::ceil(test.iterations * nodes / cohort.groupSize);
    double pairs = pairsAmong(nodes);
    if (test.placement == Placement::Across) {
      for (const double size : domainSizes(cohort.members, test.topologyKey)) pairs -= pairsAmong(size);
    }
    return test.iterations * pairs;
  }

  Seconds addCohort(const Cohort& cohort, int number) {
    const auto& step = context_.step(number);
    const auto& test = *step.test;
    const auto& first = *cohort.members.front();
    const int size = cohort.groupSize;
    if (size == 0 || !hasWorkIn(context_, first, test, size)) return {};
    if (size > cohort.width) {
      auto cause = whyTooFew(cohort);
      cause.message = burnin::describe({.test = test.name, .groupSize = size, .cause = cause});
      for (const auto* member : cohort.members) {
        if (!nodeLaps_[member].doubt) nodeLaps_[member].doubt = cause;
      }
      return {};
    }
    const double jobs = jobsOf(cohort, step);
    if (jobs == 0) return {};
    auto& round = survey_.roundOf(lap_, first.name(), number, size);
    const auto nodes = static_cast<double>(cohort.members.size());
    const double turns = step.shape == Shape::AllPairs ? 2 * jobs / nodes : test.iterations;
    for (const auto* member : cohort.members) {
      nodeLaps_[member].running += turns * round.jobTime;
      if (test.kind->loadsTheNode()) nodeLaps_[member].underLoad += turns * round.jobTime;
    }

    const int atOnce = cohort.width / size;
    double waves = std::ceil(jobs / atOnce);
    for (const auto& [key, most] : spec_.domainCaps) {
      waves = std::max(waves, turns * std::ranges::max(domainSizes(cohort.members, key)) / most);
    }
    // Each draw of groups waits for the last one's jobs to end.
    const double draws = size == 1 || step.shape == Shape::AllPairs ? 0 : test.iterations;
    const Seconds time = std::max<Seconds>(waves * round.jobTime,
                                           (jobs - draws) * spec_.startInterval + draws * round.jobTime);
    round.jobs += static_cast<int64_t>(jobs);
    round.time = std::max(round.time, time);
    waves_ += waves * nodes / static_cast<double>(survey_.members().size());
    nodeRuns_ += jobs * size;
    return time;
  }

  void conclude(const CampaignNode& member) {
    const auto& own = nodeLaps_[&member];
    if (own.doubt) {
      lap_.notPassed.push_back({member.name(), Verdict::Inconclusive, *own.doubt});
    } else if (own.running == Seconds{}) {
      lap_.notPassed.push_back({member.name(), Verdict::Untested, reasons::causeOf(reasons::kNothingToTest)});
    }
    if (!spec_.repeat.duration) {
      lap_.laps = spec_.repeat.count;
    } else if (own.underLoad > Seconds{}) {
      lap_.laps =
          std::max(lap_.laps, static_cast<int64_t>(std::ceil(*spec_.repeat.duration / own.underLoad)));
    }
  }

  /// Pools and cohorts share the caps and the start interval.
  void addTotals(const CampaignNodes& all) {
    const auto working =
        select(all, [&](const CampaignNode& member) { return nodeLaps_[&member].running > Seconds{}; });
    if (working.empty()) return;
    lap_.mostNodesAtOnce = largestGroup(context_, working);
    Seconds nodeTime{};
    for (const auto* member : working) nodeTime += nodeLaps_[member].running;
    lap_.time = std::max<Seconds>(
        {lap_.time, nodeTime / lap_.mostNodesAtOnce, static_cast<double>(lap_.jobs()) * spec_.startInterval});
  }

  const Survey& survey_;
  const Context& context_;
  const CampaignSpec& spec_;
  Forecast lap_;
  std::map<const CampaignNode*, NodeLap> nodeLaps_;
  double waves_ = 0;
  double nodeRuns_ = 0;
};

}  // namespace

Calculation calculate(const Survey& survey) { return Calculator{survey}.calculate(); }

}  // namespace burnin::cli
