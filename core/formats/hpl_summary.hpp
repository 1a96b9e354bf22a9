#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "core/formats/hpl_log.hpp"

namespace burnin {

/// The jobs of one variant, N, NB and grid. Each run is a job.
struct HplConfiguration {
  /// Its first run, for what they share.
  HplRun example;
  uint64_t total = 0;
  uint64_t slow = 0;
  uint64_t failed = 0;
  uint64_t unknown = 0;
  uint64_t incomplete = 0;
  HostNames hosts;
  /// Of the jobs that passed: a wrong answer's speed means nothing.
  std::optional<double> bestGflops;
  std::optional<double> worstGflops;
  /// The same jobs, by the place of their report: each speed, and how many had it.
  std::map<size_t, std::vector<std::pair<double, uint64_t>>> speeds;

  /// From best to worst, as a percentage of the best.
  std::optional<double> rangePercent() const;
};

/// The runs of one log that were slow.
struct HplSlowness {
  uint64_t runs = 0;
  /// The worst one's time, as a multiple of its configuration's best.
  double factor = 0;
};

struct HplSummary {
  /// By size, then by variant.
  std::vector<HplConfiguration> configurations;
  /// One for each report.
  std::vector<HplSlowness> slowness;
};

/// With a `slowFactor`, a run is slow if it passed, but took over that many times the best time of its
/// configuration. Without one, that is left to the caller.
HplSummary summariseHpl(std::span<const HplReport* const> reports, std::optional<double> slowFactor = {});

}  // namespace burnin
