#include "core/campaign/rules/speed.hpp"

#include <algorithm>
#include <cmath>

#include "core/api/limit.hpp"
#include "core/api/statistics.hpp"
#include "core/campaign/rules/common_cause.hpp"

namespace burnin {
namespace {

using SpeedKind = SpeedRuling::Kind;
using Values = std::span<const double>;

/// Their median settles a gap that noise hides in single runs.
constexpr size_t kManyRuns = 10;
/// A node is run again while more than one of this many runs was past the limit.
constexpr size_t kRunsForEachBad = 8;
/// In deviations of the nodes that keep up: how far a cluster's members lie from its middle, and it from
/// them.
constexpr double kClusterRadius = 2.5;
constexpr double kClusterDistance = 3.5;

double middleValue(Values values) { return medianOf({values.begin(), values.end()}); }

SpeedRuling rulingOn(SpeedKind kind, Values values, double against, const auto& showsIt) {
  std::vector<double> showing;
  std::ranges::copy_if(values, std::back_inserter(showing), showsIt);
  if (showing.empty()) return {kind, middleValue(values), against, values.size()};
  return {kind, medianOf(showing), against, showing.size()};
}

RunCounts countBad(Values values, const auto& isBad) {
  const auto bad = static_cast<int>(std::ranges::count_if(values, isBad));
  return {static_cast<int>(values.size()) - bad, bad};
}

/// A node that is plainly slow says nothing about the luck of healthy ones.
RunCounts asPeer(RunCounts own) {
  return own.bad > own.good && own.total() >= static_cast<int>(kFewestRuns) ? RunCounts{} : own;
}

/// The part that is the same against peers and against a bound.
SpeedKind byCounts(RunCounts own, RunCounts peers, size_t pastLimit, bool isPastNoise, Repeats repeats) {
  const auto runs = static_cast<size_t>(own.total());
  // Among noisy runs, a median can lie past the limit by one run's luck.
  const bool isMedianBad = isPastNoise && 3 * pastLimit >= 2 * runs;
  if (runs >= kFewestRuns && isBeyondChance(own, peers)) return SpeedKind::Slow;
  if (isMedianBad && runs >= (repeats == Repeats::Possible ? kManyRuns : kFewestRuns)) return SpeedKind::Slow;
  if (runs >= kWindow || kRunsForEachBad * pastLimit <= runs) return SpeedKind::Fine;
  return repeats == Repeats::Possible ? SpeedKind::Repeat : SpeedKind::Unconfirmed;
}

}  // namespace

double warningLevelOf(double limit) {
  return std::max(std::min(limit, kUsualWarning), limit * kUsualWarning / kUsualLimit);
}

SpeedJudge::SpeedJudge(const std::vector<Samples>& fleet, double limit, bool higherIsWorse, size_t unreported)
    : limit_(limit),
      fewestInCluster_(static_cast<size_t>(fewestWithoutLabel(static_cast<int>(fleet.size() + unreported)))) {
  std::vector<Values> all;
  all.reserve(fleet.size());
  for (const auto& node : fleet) all.push_back(node.values);
  baseline_ = baselineOf(all, higherIsWorse);
  std::vector<double> keepingUp;
  for (const auto& node : fleet) {
    if (!node.isSummary) runsOfPeers_ = runsOfPeers_ + asPeer(countsOf(node));
    const double gap = baseline_.gapOf(middleValue(node.values));
    if (gap <= warningLevelOf(limit_)) {
      keepingUp.push_back(gap);
    } else if (!isUnsettled(node)) {
      outliers_.push_back(gap);
    }
  }
  if (!outliers_.empty() && !keepingUp.empty()) findClusters(keepingUp);
}

void SpeedJudge::findClusters(const std::vector<double>& keepingUp) {
  const double warning = warningLevelOf(limit_);
  const double middle = medianOf(keepingUp);
  const double deviation = deviationOf(keepingUp);
  clusterRadius_ = std::max(warning, kClusterRadius * deviation);
  leastClusterGap_ = middle + std::max((warning + limit_) / 2, kClusterDistance * deviation);
  std::ranges::sort(outliers_);
  const auto upTo = [](auto& gaps, double gap) { return std::ranges::upper_bound(gaps, gap); };
  for (auto left = outliers_; left.size() >= fewestInCluster_;) {
    const auto from = [&](double gap) {
      return std::span{std::ranges::lower_bound(left, gap), upTo(left, gap + 2 * clusterRadius_)};
    };
    const auto densest = from(std::ranges::max(left, {}, [&](double gap) { return from(gap).size(); }));
    if (densest.size() < fewestInCluster_) return;
    const double gap = middleValue(densest);
    if (gap > leastClusterGap_) clusters_.push_back({gap, densest.size()});
    left.erase(std::ranges::lower_bound(left, densest.front()), upTo(left, densest.back()));
  }
}

size_t SpeedJudge::clusterSizeAt(double value) const {
  const double gap = baseline_.gapOf(value);
  // A member that is left out could be tainted, so one that trails its cluster has the whole limit again.
  const auto isNear = [&](const Cluster& cluster) {
    return gap >= cluster.gap - 1.5 * clusterRadius_ &&
           gap <= cluster.gap + std::max(limit_, 1.5 * clusterRadius_);
  };
  const auto found = std::ranges::find_if(clusters_, isNear);
  return found != clusters_.end() && gap > warningLevelOf(limit_) ? found->nodes : 0;
}

bool SpeedJudge::mayClusterAt(double value, size_t more) const {
  const double gap = baseline_.gapOf(value);
  const auto isNear = [&](double other) {
    return std::abs(gap - other) <= clusterRadius_ + std::max(limit_, clusterRadius_);
  };
  return fewestInCluster_ > 0 && more > 0 && gap > warningLevelOf(limit_) &&
         static_cast<size_t>(std::ranges::count_if(outliers_, isNear)) + more >= fewestInCluster_;
}

double SpeedJudge::failLevel(size_t runs) const {
  return std::max(limit_, warningLevelOf(limit_) + 4 * baseline_.spread / std::sqrt(runs));
}

double SpeedJudge::warningLevel(size_t runs) const {
  return std::clamp(3 * baseline_.spread / std::sqrt(runs), warningLevelOf(limit_), limit_);
}

bool SpeedJudge::isUnsettled(const Samples& node) const {
  return !node.isSummary && node.values.size() < kFewestRuns &&
         baseline_.gapOf(middleValue(node.values)) > warningLevelOf(limit_);
}

RunCounts SpeedJudge::countsOf(const Samples& node) const {
  const double level = failLevel(1);
  return countBad(node.values, [&](double value) { return baseline_.gapOf(value) > level; });
}

SpeedRuling SpeedJudge::againstItself(const Samples& own) const {
  const auto values = own.values;
  const auto isLong = values.size() >= 2 * kFewestRuns;
  auto past = baseline_;
  past.usual = own.past.value_or(middleValue(isLong ? values.first(kFewestRuns) : values));
  const auto recent = values.last(std::min(values.size(), kFewestRuns));
  const double level = std::max(warningLevelOf(limit_), 4 * baseline_.spread);
  const auto hasDropped = [&](double value) { return past.gapOf(value) > level; };
  if (std::ranges::all_of(recent, hasDropped)) {
    const bool isShared =
        std::min(past.gapOf(middleValue(recent)), past.gapOf(baseline_.usual)) > failLevel(1);
    return rulingOn(isShared ? SpeedKind::FleetDrop : SpeedKind::BelowPast, recent, past.usual, hasDropped);
  }
  if (std::ranges::any_of(values, hasDropped))
    return rulingOn(SpeedKind::AtTimes, values, past.usual, hasDropped);
  return {};
}

SpeedRuling SpeedJudge::judge(const Samples& own, Repeats repeats) const {
  const auto values = own.values;
  const auto runs = values.size();
  const auto past = [&](SpeedKind kind, double level) {
    return rulingOn(kind, values, baseline_.usual,
                    [&](double value) { return baseline_.gapOf(value) > level; });
  };
  const double middle = middleValue(values);
  if (runs >= kFewestRuns && clusterSizeAt(middle) > 0)
    return past(SpeedKind::Cluster, warningLevelOf(limit_));

  const double gap = baseline_.gapOf(middle);
  const auto counts = countsOf(own);
  const auto pastLimit = std::ranges::count_if(values, [&](double value) { return !isWithinLimit(value); });
  const auto kind = byCounts(counts, runsOfPeers_ - asPeer(counts), static_cast<size_t>(pastLimit),
                             gap > failLevel(runs), repeats);
  if (kind != SpeedKind::Fine) return past(kind, limit_);

  const auto ofItself = againstItself(own);
  if (repeats == Repeats::Possible && runs < kFewestRuns &&
      (ofItself.kind != SpeedKind::Fine || isUnsettled(own)))
    return past(SpeedKind::Repeat, warningLevelOf(limit_));
  if (ofItself.kind < SpeedKind::Behind && gap > warningLevel(runs))
    return past(SpeedKind::Behind, warningLevel(runs));
  return ofItself.kind == SpeedKind::Fine && counts.bad > 0 ? past(SpeedKind::AtTimes, limit_) : ofItself;
}

RunCounts Bound::countsOf(Values values) const {
  return asPeer(countBad(values, [&](double value) { return isBrokenBy(value); }));
}

SpeedRuling Bound::judge(Values values, RunCounts peers, Repeats repeats) const {
  const auto isBad = [&](double value) { return isBrokenBy(value); };
  const auto own = countBad(values, isBad);
  if (own.bad == 0) return {};
  const auto kind = byCounts(own, peers - asPeer(own), static_cast<size_t>(own.bad), true, repeats);
  return rulingOn(kind == SpeedKind::Fine ? SpeedKind::AtTimes : kind, values, level, isBad);
}

bool isGroupBehind(double value, const Baseline& peers, double limit, int size, bool evidence) {
  // Few groups give no spread that can be relied on.
  constexpr size_t kManyGroups = 16;
  const double widest = limit + warningLevelOf(limit) / 2;
  const bool hasMany = peers.nodes >= kManyGroups * static_cast<size_t>(size);
  const double widened = hasMany ? std::clamp(4 * peers.spread, limit, widest) : widest;
  return peers.gapOf(value) > std::max(widened, (evidence ? 2.5 : 1.5) * peers.spread);
}

}  // namespace burnin
