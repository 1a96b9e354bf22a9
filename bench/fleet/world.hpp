#pragma once

#include <memory>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "bench/fleet/measured.hpp"

/// A seeded fleet with known faults, and what its runs give.
namespace burnin::fleet {

enum class Effect { Wrong, Crash, Slow, Down };

struct Fault {
  Effect effect = Effect::Wrong;
  /// The share of speed that is lost.
  double loss = 0;
  bool onlyInGroups = false;
  /// It strikes half of the runs.
  bool intermittent = false;
};

struct Machine {
  int model = 0;
  int rack = 0;
  double speed = 1;
  std::optional<Fault> fault;
  /// A real node's runs, which `speed` scales.
  const std::vector<double>* runs = nullptr;
};

struct Link {
  int one = 0;
  int other = 0;
  Fault fault;
};

/// A bad uplink spoils the jobs that leave its rack, and a bad switch every job of several nodes.
struct Switch {
  int rack = 0;
  bool onlyUplink = false;
  Fault fault;
};

struct Settings {
  int fewestNodes = 8;
  int mostNodes = 1024;
  /// Standard deviations, each drawn for a fleet between its bounds.
  double leastNoise = 0.005;
  double mostNoise = 0.02;
  double leastSpread = 0;
  double mostSpread = 0.01;
  int iterations = 5;
  /// If set, each healthy node repeats the runs of a real one in place of that noise.
  std::shared_ptr<const Noise> measured;
  bool hasNetworkFaults = true;
  /// The shares of all runs, on any nodes, that crash and that dip by 15%.
  double crashRate = 0;
  double dipRate = 0;
  /// If set, every bad node is this much slower, in all of its runs.
  std::optional<double> onlyLoss;
  /// Healthy nodes that are slower for a cause that they share: a quarter by 7%, or one rack by 10 to 30%.
  bool hasSecondClass = false;
  bool hasHotRack = false;
  /// Whether every fleet has a bad switch or uplink.
  bool hasBadSwitch = false;
  bool labelsRacks = true;
  int capPercent = 100;
  /// If set, a schedule tests single nodes, so many at a time, three times over.
  std::optional<int> batchSize;
};

struct RunResult {
  enum class Kind { Finished, Wrong, Crashed, NodeDown, Evicted, HarnessFailed };

  Kind kind = Kind::Finished;
  double speed = 0;
  /// The node that went down.
  int culprit = 0;
};

class World {
 public:
  World(unsigned seed, Settings given);

  RunResult run(std::span<const int> nodes);

  std::vector<Machine> machines;
  std::vector<Link> links;
  std::optional<Switch> badSwitch;
  /// In the order that they run; none for a ladder.
  std::vector<int> groupSizes;
  Settings settings;
  std::mt19937 random;

 private:
  double between(double low, double high) { return std::uniform_real_distribution{low, high}(random); }
  int upTo(int count) { return std::uniform_int_distribution{0, count - 1}(random); }
  bool happens(double chance) { return between(0, 1) < chance; }
  Fault drawFault();
  void slowHealthyNodes();
  void breakThings();
  std::vector<std::pair<int, Fault>> faultsIn(std::span<const int> nodes) const;

  double noise_;
};

}  // namespace burnin::fleet
