#pragma once

#include <optional>
#include <string>

#include "cli/command.hpp"
#include "core/topology/placement.hpp"
#include "core/topology/rank_plan.hpp"

namespace burnin::cli {

struct TopoOptions {
  std::optional<std::string> file;
  std::optional<int> pick;
  PlacementPolicy policy = PlacementPolicy::Pack;
  std::optional<std::set<int>> available;
  PlanOptions plan;
  Format format = Format::Table;
};

/// `burnin topo`: a node's matrix, and the plan for its ranks.
ExitCode topo(const TopoOptions& options);

/// Throws std::invalid_argument.
PlacementPolicy parsePolicy(const std::string& name);

}  // namespace burnin::cli
