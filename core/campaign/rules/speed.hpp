#pragma once

#include <optional>

#include "core/campaign/rules/baseline.hpp"
#include "core/campaign/rules/chance.hpp"

/// The judge of speeds, for the operator, `burnin report` and `burnin verify`. docs/judging.md gives its
/// rules in words.
namespace burnin {

/// Of a single node's runs, how many are judged together.
inline constexpr size_t kWindow = 15;
/// Fewer show neither a lasting gap nor a lasting drop.
inline constexpr size_t kFewestRuns = 3;

/// One node's runs of one measurement.
struct Samples {
  /// The oldest first. Never empty.
  std::span<const double> values;
  /// What it reached before them.
  std::optional<double> past;
  /// One figure that stands for a whole earlier campaign, and hides its bad runs.
  bool isSummary = false;
};

struct SpeedRuling {
  /// The mildest first. Up to Behind, the node passes.
  enum class Kind {
    Fine,
    /// Some of its runs dropped.
    AtTimes,
    /// It is slower than it was, but keeps up with its peers.
    BelowPast,
    /// It is a clear outlier, within the limit.
    Behind,
    /// It is much slower than it was, and so are its peers.
    FleetDrop,
    /// Its only run is past the limit, and there can be no other.
    Unconfirmed,
    Repeat,
    Slow,
    /// It is one of many that trail by about as much.
    Cluster,
  };

  Kind kind = Kind::Fine;
  /// The middle one of the runs that show it, and what it is held against.
  double value = 0;
  double against = 0;
  /// How many runs show it.
  size_t runs = 0;
};

enum class Repeats { Possible, No };

/// The gap from which a node is named, where it fails from `limit`: 3% for 8%.
double warningLevelOf(double limit);

/// One measurement of like nodes, under one limit such as 0.08.
class SpeedJudge {
 public:
  /// `fleet` includes the node to be judged. `unreported` more are still to come.
  SpeedJudge(const std::vector<Samples>& fleet, double limit, bool higherIsWorse, size_t unreported = 0);
  /// For a node without peers.
  SpeedJudge(const Baseline& baseline, double limit) : baseline_(baseline), limit_(limit) {}

  SpeedRuling judge(const Samples& own, Repeats repeats) const;

  const Baseline& baseline() const { return baseline_; }
  /// The gap past which the median of that many runs is slow. Noise widens it, and more runs narrow it again.
  double failLevel(size_t runs) const;
  /// The same for a clear outlier.
  double warningLevel(size_t runs) const;
  bool isWithinLimit(double value) const { return baseline_.gapOf(value) <= limit_; }
  /// Whether the node trails, but has too few runs to say by how much.
  bool isUnsettled(const Samples& node) const;

  /// How many nodes are in the cluster that `value` falls into; 0 if it falls into none.
  size_t clusterSizeAt(double value) const;
  /// Whether `more` nodes could yet make a cluster around `value`.
  bool mayClusterAt(double value, size_t more) const;

 private:
  struct Cluster {
    double gap;
    size_t nodes;
  };

  RunCounts countsOf(const Samples& node) const;
  void findClusters(const std::vector<double>& keepingUp);
  SpeedRuling againstItself(const Samples& own) const;

  Baseline baseline_;
  double limit_;
  RunCounts runsOfPeers_;
  /// The gaps of the nodes that trail, rising.
  std::vector<double> outliers_;
  std::vector<Cluster> clusters_;
  double clusterRadius_ = 0;
  double leastClusterGap_ = 0;
  size_t fewestInCluster_ = 0;
};

/// A floor, or a ceiling if `isCeiling`.
struct Bound {
  double level = 0;
  bool isCeiling = false;

  bool isBrokenBy(double value) const { return isCeiling ? value > level : value < level; }
  /// What a node adds to the peers' runs.
  RunCounts countsOf(std::span<const double> values) const;
  /// `peers` includes the node's own counts.
  SpeedRuling judge(std::span<const double> values, RunCounts peers, Repeats repeats) const;
};

/// Whether one run of a group of `size` is far enough behind to look for the cause, or as `evidence` of one.
bool isGroupBehind(double value, const Baseline& peers, double limit, int size, bool evidence);

}  // namespace burnin
