#include "core/campaign/rules/chance.hpp"

#include <algorithm>
#include <cmath>

namespace burnin {
namespace {

constexpr double kChance = 1e-5;
/// Without these, a fleet of three could never show that a node which always fails is at fault.
constexpr int kRunsAssumed = 60;

}  // namespace

double badRateBound(RunCounts peers) {
  const int bad = std::max(0, peers.bad);
  const int runs = std::max(bad, peers.total());
  // A count has about its square root as its standard deviation, and the margin is two of those.
  return 1.0 * bad / std::max(1, runs) + (1 + 2 * std::sqrt(bad + 1)) / (runs + kRunsAssumed);
}

bool isBeyondChance(RunCounts own, RunCounts peers) {
  const double rate = badRateBound(peers);
  double chance = 1;
  for (int i = 0; i < own.bad; ++i) chance *= rate * (own.total() - i) / (i + 1);
  return chance < kChance;
}

}  // namespace burnin
