#pragma once

#include <algorithm>

#include "core/api/statistics.hpp"
#include "workload-images/worker/training/transcript.hpp"

namespace burnin::worker {

inline std::map<std::string, double> speedOf(const RankStory::Start& start, const RankStory::End& end) {
  const auto steps = static_cast<double>(end.timedSteps);
  const double stepMs = (end.computeMs + end.updateMs) / steps;
  return {{"stepTimeMs", significant(stepMs)},
          {"computeTimeMs", significant(end.computeMs / steps)},
          {"samplesPerSecond", significant(start.batch * 1000.0 / stepMs)},
          {"fingerprintPercent", significant(100 * end.fingerprintMs / (stepMs * steps))}};
}

/// Of the whole run, which is as slow as its slowest rank. Every rank must have timed some steps.
inline std::map<std::string, double> speedOf(const std::vector<RankStory>& ranks) {
  std::map<std::string, double> whole;
  auto steps = UINT64_MAX;
  for (const auto& rank : ranks) {
    for (const auto& [name, value] : speedOf(rank.start.value(), rank.end.value())) {
      whole[name] =
          name == "samplesPerSecond" ? significant(whole[name] + value) : std::max(whole[name], value);
    }
    steps = std::min(steps, rank.end.value().steps);
  }
  whole["steps"] = static_cast<double>(steps);
  return whole;
}

}  // namespace burnin::worker
