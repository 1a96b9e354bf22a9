#include "core/campaign/rules/speed.hpp"

#include <algorithm>
#include <cmath>

#include "core/api/statistics.hpp"

namespace burnin {
namespace {

// Turns a median absolute deviation into a standard deviation.
constexpr double kDeviationsPerMad = 1.4826;
// Fewer give no spread that can be relied on.
constexpr size_t kManyPeers = 16;
// How far noise widens a limit.
constexpr double kWidest = 1.6;
constexpr size_t kStrikes = 4;
constexpr size_t kBatch = 5;

/// Of two in the middle, the one that half of a small fleet cannot spoil.
double middleOf(std::vector<double> values, bool upper) {
  const auto middle = values.begin() + (std::ssize(values) - (upper ? 0 : 1)) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// 8% for a limit of 5%, unless runs are noisier than that.
double strikeLevel(double limit, double spread) { return std::max(kWidest * limit, 3 * spread); }

double spreadWithin(const std::vector<double>& gaps) {
  const double middle = medianOf(gaps);
  auto deviations = gaps;
  for (auto& gap : deviations) gap = std::abs(gap - middle);
  return kDeviationsPerMad * medianOf(deviations);
}

/// The median of the `back`th batch of runs from the end.
double batchMedian(const std::vector<double>& gaps, size_t back) {
  const auto end = gaps.end() - static_cast<ptrdiff_t>(back * kBatch);
  return medianOf({end - kBatch, end});
}

bool canReachStrikes(size_t strikes, size_t runs) { return strikes + (kWindow - runs) >= kStrikes; }

}  // namespace

double Baseline::gapOf(double value) const {
  return usual > 0 ? (higherIsWorse ? value - usual : usual - value) / usual : 0;
}

Baseline baselineOf(const std::vector<std::span<const double>>& nodes, bool higherIsWorse) {
  Baseline baseline{.nodes = nodes.size(), .higherIsWorse = higherIsWorse};
  if (nodes.empty()) return baseline;
  std::vector<double> figures;
  std::vector<double> counts;
  for (const auto values : nodes) {
    figures.push_back(medianOf({values.begin(), values.end()}));
    counts.push_back(static_cast<double>(values.size()));
  }
  baseline.usual = middleOf(figures, !higherIsWorse);
  // A slow node's repeats must not widen the spread that it is judged by.
  const auto usualCount = static_cast<size_t>(middleOf(counts, false));
  std::vector<double> deviations;
  for (const auto values : nodes) {
    for (const double value : values.first(std::min(usualCount, values.size()))) {
      deviations.push_back(std::abs(baseline.gapOf(value)));
    }
  }
  baseline.spread = kDeviationsPerMad * middleOf(deviations, false);
  return baseline;
}

Baseline groupBaselineOf(const std::vector<std::span<const double>>& nodes, bool higherIsWorse) {
  Baseline baseline{.nodes = nodes.size(), .higherIsWorse = higherIsWorse};
  std::vector<double> values;
  for (const auto theirs : nodes) values.insert(values.end(), theirs.begin(), theirs.end());
  if (values.empty()) return baseline;
  std::ranges::sort(values,
                    [&](double one, double other) { return higherIsWorse ? one < other : one > other; });
  const auto eighth = [&](size_t count) { return values[(values.size() - 1) * count / 8]; };
  // In a normal distribution these lie 1.15 and 0.32 deviations from the middle, and the second eighth 0.67.
  const double deviation = (eighth(1) - eighth(3)) / 0.83;
  baseline.usual = eighth(2) - 0.67 * deviation;
  baseline.spread = baseline.usual > 0 ? std::abs(deviation) / baseline.usual : 0;
  return baseline;
}

Speed speedAgainstPeers(std::span<const double> values, const Baseline& peers, double limit) {
  std::vector<double> gaps;
  for (const double value : values) gaps.push_back(peers.gapOf(value));
  const auto over = [&](double level) {
    return static_cast<size_t>(std::ranges::count_if(gaps, [&](double gap) { return gap > level; }));
  };
  const auto runs = gaps.size();
  if (over(limit) == 0) return Speed::Fine;

  const double strike = strikeLevel(limit, peers.spread);
  const double plain =
      peers.nodes < kManyPeers ? 2 * strike : std::max(limit + 3 * peers.spread, 4.5 * peers.spread);
  const double bar = std::clamp(4 * std::max(peers.spread, spreadWithin(gaps)), limit, strike);
  const auto strikes = over(strike);
  if ((runs >= 2 && over(plain) == runs) || strikes >= kStrikes) return Speed::Off;
  if (runs >= 2 * kBatch && std::min(batchMedian(gaps, 0), batchMedian(gaps, 1)) > bar) return Speed::Off;

  const bool trails = runs < kBatch ? runs < 3 || std::max(gaps[runs - 1], gaps[runs - 2]) > limit / 2
                                    : batchMedian(gaps, 0) > bar;
  if (runs < kWindow && (trails || (strikes > 0 && canReachStrikes(strikes, runs)))) return Speed::Repeat;
  return strikes > 0 ? Speed::OffAtTimes : Speed::Fine;
}

Speed speedAgainstBound(size_t broken, size_t runs) {
  if (broken == 0) return Speed::Fine;
  if (broken >= kStrikes || (broken >= 2 && 2 * broken > runs)) return Speed::Off;
  return canReachStrikes(broken, runs) ? Speed::Repeat : Speed::OffAtTimes;
}

bool isGroupBehind(double value, const Baseline& peers, double limit, int size, bool evidence) {
  const bool hasMany = peers.nodes >= kManyPeers * static_cast<size_t>(size);
  const double widened = hasMany ? std::clamp(4 * peers.spread, limit, kWidest * limit) : kWidest * limit;
  return peers.gapOf(value) > std::max(widened, (evidence ? 2.5 : 1.5) * peers.spread);
}

}  // namespace burnin
