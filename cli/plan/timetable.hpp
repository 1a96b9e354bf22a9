#pragma once

#include <functional>

#include "cli/plan/forecast.hpp"
#include "core/campaign/schedule/pool.hpp"

namespace burnin::cli {

/// One lap of a campaign at the tests' usual times, by arithmetic. Both a plan and the time left rest on it.
class Timetable {
 public:
  /// One step of one cohort. It has no jobs if the group cannot be had.
  struct Entry {
    size_t pool = 0;
    int step = 0;
    Cohort cohort;
    double jobs = 0;
    /// How many of them follow each other.
    double waves = 0;
    /// For how long each of its nodes runs.
    Seconds running{};
    /// From the first job's start to the last one's end.
    Seconds time{};
  };

  /// How often a node has yet to get through a step. A part of a step counts as a fraction.
  using Due = std::function<double(const CampaignNode&, int step)>;

  /// `context` and the nodes must outlive it.
  Timetable(const Context& context, const std::vector<CampaignNodes>& pools);

  const std::vector<Entry>& entries() const { return entries_; }
  int mostNodesAtOnce() const { return mostNodesAtOnce_; }
  Seconds timeFor(const Due& due) const;

 private:
  const Context& context_;
  std::vector<Entry> entries_;
  int mostNodesAtOnce_ = 0;
};

}  // namespace burnin::cli
