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
  return own.bad >= kMostCrashes && 4 * own.bad > own.total() ? CrashRuling::GiveUp : CrashRuling::Repeat;
}

}  // namespace burnin
