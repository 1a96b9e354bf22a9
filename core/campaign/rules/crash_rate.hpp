#pragma once

#include "core/campaign/rules/chance.hpp"

/// When a node's crashes and hangs are its own fault.
namespace burnin {

/// The like nodes in that step.
struct PeerCounts {
  /// Those with a pass, and their runs.
  int finishers = 0;
  RunCounts runs;
  /// Those that have only crashed, and those that have yet to report.
  int stuck = 0;
  int outstanding = 0;

  /// With a `sign` of -1, takes a node out again.
  void add(RunCounts node, int sign = 1);
};

enum class CrashRuling {
  /// The peers that have yet to report could change it.
  Wait,
  /// Chance could explain it.
  Repeat,
  Fail,
  /// No peers do clearly better, so the step proves nothing.
  GiveUp,
};

CrashRuling ruleOnCrashes(RunCounts own, const PeerCounts& peers);

}  // namespace burnin
