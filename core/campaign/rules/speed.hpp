#pragma once

#include <span>
#include <vector>

/// When a figure that trails others is decisive. docs/judging.md gives the rules and how well they do.
namespace burnin {

/// Of a single node's runs, how many are judged together.
inline constexpr size_t kWindow = 15;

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

enum class Speed { Fine, OffAtTimes, Repeat, Off };

/// Of one node's `values`, oldest first, against a `limit` such as 0.05.
Speed speedAgainstPeers(std::span<const double> values, const Baseline& peers, double limit);

/// Of a node that broke a floor or a ceiling in `broken` of its `runs`.
Speed speedAgainstBound(size_t broken, size_t runs);

/// Whether one run of a group of `size` is far enough behind to look for the cause, or as `evidence` of one.
bool isGroupBehind(double value, const Baseline& peers, double limit, int size, bool evidence);

}  // namespace burnin
