#pragma once

#include "core/campaign/model/campaign_node.hpp"
#include "core/campaign/rules/baseline.hpp"

namespace burnin {

/// What the groups of one model have reported of one step, at one size.
class GroupPeers {
 public:
  GroupPeers(const Context& context, const CampaignNodes& members, int model, const StepTally& tally);

  /// Whether the reports still to come could not change much. `ofLaterRuns` includes runs not yet begun.
  bool areEnough(bool ofLaterRuns) const;

  /// None if they are too few.
  std::optional<Baseline> baselineFor(const Series& series);

  /// Among few nodes, a suspect's own slow runs would pass for noise. This leaves them out if it can.
  /// If its group `wasSlow`, one other pair will do, since a run that is compared with nothing would clear
  /// it.
  std::optional<Baseline> baselineForSuspect(const Series& series, bool wasSlow);

 private:
  size_t fewest() const { return 2 * groupSize_; }
  /// For each node that has any, its values that can be compared with `series`.
  std::vector<std::span<const double>> valuesLike(const Series& series) const;

  size_t groupSize_;
  std::vector<std::vector<Series>> reports_;
  size_t running_ = 0;
  size_t later_ = 0;
  std::map<std::pair<std::string, bool>, Baseline> baselines_;
};

/// Of its last run. Such a group is many times as fast as one over the network, and no peer of that.
bool isOverNvlink(const StepTally& tally);

}  // namespace burnin
