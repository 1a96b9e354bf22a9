#include "core/campaign/rules/baseline.hpp"

#include <algorithm>
#include <cmath>

#include "core/api/statistics.hpp"

namespace burnin {
namespace {

// Turns a median absolute deviation into a standard deviation.
constexpr double kDeviationsPerMad = 1.4826;

/// Of two in the middle, the one that half of a small fleet cannot spoil.
double middleOf(std::vector<double> values, bool upper) {
  const auto middle = values.begin() + (std::ssize(values) - (upper ? 0 : 1)) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace

double Baseline::gapOf(double value) const {
  return usual > 0 ? (higherIsWorse ? value - usual : usual - value) / usual : 0;
}

double deviationOf(std::vector<double> values) {
  const double middle = medianOf(values);
  for (auto& value : values) value = std::abs(value - middle);
  return kDeviationsPerMad * medianOf(std::move(values));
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

}  // namespace burnin
