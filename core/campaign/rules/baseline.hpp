#pragma once

#include <span>
#include <vector>

namespace burnin {

/// What like nodes measure.
struct Baseline {
  double usual = 0;
  /// A robust standard deviation of single runs, as a share of `usual`.
  double spread = 0;
  size_t nodes = 0;
  bool higherIsWorse = false;

  /// How much worse than usual, as a share.
  double gapOf(double value) const;
};

/// Each node counts alike, however often it has run. None may be without values.
Baseline baselineOf(const std::vector<std::span<const double>>& nodes, bool higherIsWorse);

/// One slow node slows every group that it is in, so this looks only at the faster half of the runs.
Baseline groupBaselineOf(const std::vector<std::span<const double>>& nodes, bool higherIsWorse);

/// A standard deviation that outliers do not move.
double deviationOf(std::vector<double> values);

}  // namespace burnin
