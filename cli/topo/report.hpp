#pragma once

#include "core/topology/rank_plan.hpp"

namespace burnin::cli {

struct TopoReport {
  Topology topology;
  /// Empty without --pick.
  std::vector<int> picked;
  std::vector<RankPlan> ranks;
  std::vector<std::string> notes;
};

void printTopo(const TopoReport& report);
void printTopoAsJson(const TopoReport& report);

}  // namespace burnin::cli
