#include "core/campaign/rules/crash_rate.hpp"

namespace burnin {
namespace {

constexpr int kQuorumOfFinishers = 16;
constexpr int kMostCrashes = 8;

}  // namespace

void PeerCounts::add(RunCounts node, int sign) {
  if (node.good == 0) {
    stuck += sign;
    return;
  }
  finishers += sign;
  runs = sign > 0 ? runs + node : runs - node;
}

CrashRuling ruleOnCrashes(RunCounts own, const PeerCounts& peers) {
  const bool peersFinish =
      peers.finishers > peers.stuck + (peers.finishers >= kQuorumOfFinishers ? 0 : peers.outstanding);
  if (!peersFinish) return peers.outstanding > 0 ? CrashRuling::Wait : CrashRuling::GiveUp;
  if (isBeyondChance(own, peers.runs)) return CrashRuling::Fail;
  // One that has never finished gets longer, since a crash or two among a few peers make a high bound.
  const bool hasTriedEnough = own.bad >= (own.good > 0 ? 1 : 2) * kMostCrashes;
  return hasTriedEnough && 4 * own.bad > own.total() ? CrashRuling::GiveUp : CrashRuling::Repeat;
}

}  // namespace burnin
