#pragma once

#include "core/campaign/model/campaign_node.hpp"
#include "core/campaign/rules/speed.hpp"

namespace burnin {

/// What the nodes of one model have reported of one step, at one group size.
class Peers {
 public:
  Peers(const Context& context, const CampaignNodes& members, int model, const StepTally& tally);

  /// Whether the reports still to come could not change much. `ofLaterRuns` includes runs not yet begun.
  bool areEnough(bool ofLaterRuns) const;

  /// Of those with the same power limit as `tally`; none if they are too few.
  std::optional<Baseline> baselineFor(const StepTally& tally, const Series& series);

  /// Among few nodes, a suspect's own slow runs would pass for noise. This leaves them out if it can.
  /// If its group `wasSlow`, one other pair will do, since a run that is compared with nothing would clear
  /// it.
  std::optional<Baseline> baselineForSuspect(const StepTally& tally, const Series& series, bool wasSlow);

  /// The value of a trait that most of them have, and how many do; none unless that is a majority.
  std::optional<std::pair<std::string, size_t>> usualTrait(const std::string& name) const;

 private:
  struct Report {
    std::string powerLimit;
    std::vector<Series> series;
  };

  size_t fewest() const;
  /// For each node that has any, its values that can be compared with `series`.
  std::vector<std::span<const double>> valuesLike(const StepTally& tally, const Series& series) const;

  size_t groupSize_;
  std::vector<Report> reports_;
  std::map<std::string, std::map<std::string, size_t>> traits_;
  size_t running_ = 0;
  size_t later_ = 0;
  std::map<std::tuple<std::string, std::string, bool>, Baseline> baselines_;
};

}  // namespace burnin
