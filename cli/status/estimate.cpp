#include <algorithm>
#include <cmath>

#include "cli/plan/survey.hpp"
#include "cli/status/snapshot.hpp"
#include "core/campaign/model/progress.hpp"

namespace burnin::cli {
namespace {

double secondsOf(Duration time) { return std::chrono::duration<double>(time).count(); }

/// One node's work, in seconds at the tests' usual times.
struct Work {
  double lap = 0;
  double loadInLap = 0;
  /// In the lap that it is in, without the run that is under way.
  double done = 0;
  double loadDone = 0;
  /// That run's usual time.
  double current = 0;
};

Work workOf(const Context& context, const CampaignNode& member, int likeNodes) {
  const auto& spec = context.spec;
  const auto& status = member.status();
  const int total = context.campaign.status.summary.total;
  Work work;
  for (int number = 0; number < std::ssize(spec.steps); ++number) {
    const auto& step = spec.steps[static_cast<size_t>(number)];
    const auto& test = *step.test;
    const int size = groupSizeOf(step, std::min(likeNodes, spec.maxNodes.of(total)));
    if (size == 0 || size > likeNodes || !hasWorkIn(context, member, test, size)) continue;
    const double run = secondsOf(runTimeOf(test, size));
    const bool isAllPairs = step.shape == Shape::AllPairs;
    const double whole = run * test.iterations * (isAllPairs ? likeNodes - 1 : 1);
    const double turns = test.iterations * (isAllPairs ? total : 1);
    const double share = number == status.nextStep ? std::min(1.0, status.turn / turns)
                                                   : static_cast<double>(number < status.nextStep);
    if (number == status.nextStep) work.current = run;
    work.lap += whole;
    work.done += share * whole;
    if (!test.kind->loadsTheNode()) continue;
    work.loadInLap += whole;
    work.loadDone += share * whole;
  }
  return work;
}

/// By result.
std::vector<Work> worksOf(const StoredCampaign& campaign, const ByName<StoredNode>& nodes, Time now) {
  std::map<std::string_view, int> likeNodes;
  for (const auto& result : campaign.results) ++likeNodes[result.spec.product];
  const Observed observed;
  const Index index{observed};
  const Timeouts timeouts;
  const Context context{observed, index, timeouts, now, campaign, *campaign.spec};
  std::vector<Work> works;
  works.reserve(campaign.results.size());
  for (const auto& result : campaign.results) {
    const CampaignNode member{result, findByName(nodes, result.spec.node), Claim::Free};
    works.push_back(workOf(context, member, likeNodes[result.spec.product]));
  }
  return works;
}

/// How much longer than usual the runs have taken.
double paceOf(const StoredCampaign& campaign, const std::vector<Work>& works) {
  double taken = 0;
  double usual = 0;
  for (size_t i = 0; i < works.size(); ++i) {
    const auto& status = campaign.results[i].status;
    if (status.verdict.value_or(Verdict::Passed) != Verdict::Passed) continue;
    taken += secondsOf(status.timeUnderLoad);
    usual += status.lap * works[i].loadInLap + works[i].loadDone;
  }
  return taken > 0 && usual > 0 ? taken / usual : 1;
}

/// In real seconds: what is behind a node, and what is ahead of it.
std::pair<double, double> splitOf(const Work& work, const ResultStatus& status, const Repeat& repeat,
                                  double speed, Time now) {
  const auto& run = status.current;
  const bool isInTurn = run && run->started && run->purpose == Purpose::Turn;
  const double running =
      isInTurn ? std::clamp(secondsOf(now - *run->started), 0.0, 0.95 * speed * work.current) : 0;
  double laps = repeat.count - status.lap - 1;
  if (repeat.duration && work.loadInLap > 0) {
    const double owed =
        secondsOf(*repeat.duration - status.timeUnderLoad) - speed * (work.loadInLap - work.loadDone);
    laps = std::ceil(owed / (speed * work.loadInLap));
  }
  return {speed * (status.lap * work.lap + work.done) + running,
          speed * ((std::max(0.0, laps) + 1) * work.lap - work.done) - running};
}

}  // namespace

Estimate estimateOf(const StoredCampaign& campaign, const ByName<StoredNode>& nodes, Time now) {
  const auto& status = campaign.status;
  if (status.completed) return {.done = 1};
  if (!campaign.spec || !status.started || campaign.results.empty()) return {};
  const auto& spec = *campaign.spec;
  const auto works = worksOf(campaign, nodes, now);
  const double speed = paceOf(campaign, works);

  double shares = 0;
  double longest = 0;
  double total = 0;
  std::map<std::pair<const DomainCap*, std::string_view>, double> byDomain;
  for (size_t i = 0; i < works.size(); ++i) {
    const auto& result = campaign.results[i];
    if (result.status.verdict) {
      ++shares;
      continue;
    }
    const auto [behind, ahead] = splitOf(works[i], result.status, spec.repeat, speed, now);
    if (behind > 0) shares += behind / (behind + ahead);
    longest = std::max(longest, ahead);
    total += ahead;
    const auto* node = findByName(nodes, result.spec.node);
    for (const auto& cap : spec.domainCaps)
      byDomain[{&cap, node != nullptr ? node->labels.find(cap.key).value_or("") : ""}] += ahead;
  }
  double left = std::max(longest, total / std::max(1, spec.maxNodes.of(status.summary.total)));
  for (const auto& [domain, ahead] : byDomain) left = std::max(left, ahead / domain.first->maxNodes);
  if (spec.deadline) left = std::min(left, secondsOf(*status.started + *spec.deadline - now));
  // A schema allows laps enough to overflow a count of milliseconds.
  const std::chrono::seconds rounded{std::llround(std::clamp(left, 0.0, 1e12))};
  return {std::min(0.99, shares / static_cast<double>(works.size())),
          status.phase == Phase::Running ? std::optional<Duration>{rounded} : std::nullopt};
}

}  // namespace burnin::cli
