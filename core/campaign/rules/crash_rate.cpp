#include "core/campaign/rules/crash_rate.hpp"

namespace burnin {
namespace {

constexpr int kQuorumOfFinishers = 16;
// How unlikely a node's crashes must be at the rate at which its peers crash.
constexpr double kChance = 1e-5;
constexpr int kMostCrashes = 8;

/// A bound on the chance of that many crashes or more.
double chanceOf(int crashes, int runs, double rate) {
  double chance = 1;
  for (int i = 0; i < crashes; ++i) chance *= rate * (runs - i) / (i + 1);
  return chance;
}

}  // namespace

void PeerCounts::add(RunCounts node, int sign) {
  if (node.passes == 0) {
    stuck += sign;
    return;
  }
  finishers += sign;
  runs.passes += sign * node.passes;
  runs.crashes += sign * node.crashes;
}

CrashRuling ruleOnCrashes(RunCounts own, const PeerCounts& peers) {
  const bool peersFinish =
      peers.finishers > peers.stuck + (peers.finishers >= kQuorumOfFinishers ? 0 : peers.outstanding);
  if (!peersFinish) return peers.outstanding > 0 ? CrashRuling::Wait : CrashRuling::GiveUp;
  const int runs = own.crashes + own.passes;
  const double usualRate = 1.0 * peers.runs.crashes / (peers.runs.crashes + peers.runs.passes);
  if (chanceOf(own.crashes, runs, usualRate) < kChance) return CrashRuling::Fail;
  return own.crashes >= kMostCrashes && 4 * own.crashes > runs ? CrashRuling::GiveUp : CrashRuling::Repeat;
}

}  // namespace burnin
