#pragma once

#include "core/campaign/rules/speed.hpp"
#include "core/formats/hpl_summary.hpp"

namespace burnin::cli {

/// What the campaigns' judge makes of one report's jobs in one configuration.
struct HplPace {
  SpeedRuling ruling;
  size_t runs = 0;
  uint64_t slowJobs = 0;
};

/// Each report stands for a node, and keeps its place. Also counts the slow jobs of `configuration`.
std::map<size_t, HplPace> judgeHplSpeeds(HplConfiguration& configuration, double limit);

}  // namespace burnin::cli
