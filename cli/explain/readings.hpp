#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cli/report/analysis.hpp"

namespace burnin::cli {

/// One of a node's figures, with all that it can be held against.
struct Reading {
  /// Of a measurement of each device, the worst device's.
  Comparison comparison;
  std::vector<Limit> limits;
  std::optional<double> past;
  /// Such as "in campaign hall".
  std::string whenPast;

  std::vector<std::string> sentences() const;
  nlohmann::json asJson() const;
};

/// Those of one step that have a limit, that tell how it went, or that stand out.
std::vector<Reading> readingsOf(const Sources& sources, const Analysis& analysis, const NodeSignOff& node,
                                const Attempt& attempt, const StepTally& step);

}  // namespace burnin::cli
