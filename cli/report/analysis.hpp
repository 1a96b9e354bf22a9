#pragma once

#include "cli/report/hpl_jobs.hpp"
#include "cli/report/inventory.hpp"
#include "cli/report/sign_off.hpp"

/// What the figures of a sign-off show. None of it changes a verdict.
namespace burnin::cli {

struct Point {
  const NodeSignOff* node = nullptr;
  std::string_view device;
  double value = 0;

  std::string label() const { return node->name + (device.empty() ? "" : " " + std::string{device}); }
};

enum class Worse { Lower, Higher, Either };

/// One measurement of one step, across like nodes or their devices. Each gives its latest figure.
struct Distribution {
  std::string test;
  int groupSize = 1;
  /// Empty where all nodes are alike.
  std::string model;
  std::string_view name;
  bool ofDevices = false;
  std::vector<Limit> limits;
  Worse worse = Worse::Either;
  /// Whether it is among the few that tell how the step went.
  bool isKey = false;
  /// Rising.
  std::vector<Point> points;
  double median = 0;
  /// How far from the median an outlier lies, at least.
  double reach = 0;
  /// The furthest first.
  std::vector<Point> outliers;

  double lowest() const { return points.front().value; }
  double highest() const { return points.back().value; }
  bool standsOut(double value) const;
  /// Of a measurement of each device, the worst.
  std::map<const NodeSignOff*, double> byNode() const;
  /// Such as "nccl, 4 nodes a job".
  std::string step() const;
};

/// One measurement at each of a test's group sizes, the smallest first.
using Ladder = std::vector<const Distribution*>;

struct PairMatrix {
  struct Pair {
    size_t first = 0;
    size_t second = 0;
    double value = 0;
  };

  std::string test;
  std::string measurement;
  std::vector<const NodeSignOff*> nodes;
  /// Each once, the worst first.
  std::vector<Pair> pairs;
  double median = 0;

  /// As a share of the median; negative is better.
  double shortfallOf(double value) const;
};

/// A pair is named as slow from this shortfall on.
inline constexpr double kSlowPair = 0.1;

/// One of a node's figures beside its peers', or else beside its sibling devices'.
struct Comparison {
  Figure figure;
  double usual = 0;
  size_t others = 0;
  bool ofSiblings = false;
  bool standsOut = false;

  /// Such as "4 like nodes" or "7 other devices in this node".
  std::string othersInWords() const;
};

Comparison comparisonOf(const Figure& figure, const Distribution& distribution, const NodeSignOff& node);

class Analysis {
 public:
  explicit Analysis(const Report& report);
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;

  /// Those that bear on why it did not pass, or else all.
  std::vector<Comparison> compare(const NodeSignOff& node, const Attempt& attempt, bool all) const;

  /// Null for a figure of an earlier machine.
  const Distribution* distributionOf(const Attempt& attempt, const Figure& figure) const;

  FleetInventory inventory;
  /// By test, model, group size and name.
  std::vector<const Distribution*> distributions;
  std::vector<Ladder> ladders;
  std::vector<PairMatrix> matrices;
  std::vector<HplRow> hpl;

 private:
  struct Key {
    /// From `numbers_`.
    size_t test = 0;
    std::string_view nodeKind;
    int groupSize = 1;
    std::string_view measurement;
    bool ofDevices = false;

    auto operator<=>(const Key&) const = default;
  };

  void numberTests(const Sources& sources);
  Key keyOf(const Attempt& attempt, const Figure& figure) const;
  void addFigures(const NodeSignOff& node);
  void chooseKeys();
  void findLadders();
  void addMatrices(const Report& report);
  void addHpl(const Report& report);

  /// Tests of one name and the same settings share a number, in whichever campaign they are.
  std::map<std::pair<const StoredCampaign*, std::string_view>, size_t> numbers_;
  std::vector<std::string> labels_;
  bool hasSeveralModels_ = false;
  std::map<Key, Distribution> byKey_;
};

}  // namespace burnin::cli
