#pragma once

#include "core/campaign/judge/peers.hpp"

namespace burnin {

/// What a single node's samples of one step show under its limits, with the reasoning. It changes nothing.
struct Appraisal {
  using Kind = SpeedRuling::Kind;

  /// The gravest ruling under a limit that can fail, and its sentence.
  Kind kind = Kind::Fine;
  Finding finding;
  const Series* series = nullptr;
  /// Null if that limit is a floor or a ceiling, or the node has no peers.
  const Peers::Comparison* comparison = nullptr;
  /// Set if it trails, and its power limit is below its peers'. That explains it.
  std::string lowPowerLimit;
  /// Whatever else is worth a look.
  std::vector<Finding> warnings;
  /// By the place of each series whose peers came mostly from other campaigns, what is usual among them.
  std::vector<std::pair<size_t, double>> usuals;
};

Appraisal appraise(const Context& context, const CampaignNode& member, const StepTally& tally, Peers& peers);

}  // namespace burnin
