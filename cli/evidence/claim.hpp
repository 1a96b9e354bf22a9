#pragma once

#include "cli/report/analysis.hpp"

namespace burnin::cli {

/// One node's failure, and the sign-off of the campaign that it was found in.
struct ReturnClaim {
  const Report& report;
  const Analysis& analysis;
  const NodeSignOff& node;
  const Attempt& attempt;
};

/// By name. They hold what was measured and found, and no manifest, label or annotation.
std::map<std::string, std::string> filesOf(const ReturnClaim& claim);

}  // namespace burnin::cli
