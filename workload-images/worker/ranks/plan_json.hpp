#pragma once

#include "workload-images/worker/network/node_network.hpp"
#include "workload-images/worker/ranks/plan.hpp"

namespace burnin::worker {

/// A request travels from the launcher to a node, and a plan from there to its ranks.
std::string formatRequest(const PlanRequest& request);
PlanRequest parseRequest(const std::string& text);
std::string formatPlan(const NodePlan& plan);
NodePlan parsePlan(const std::string& text);

/// What a node answers when asked for its network.
std::string formatNetwork(const NodeNetwork& network);
NodeNetwork parseNetwork(const std::string& text);

}  // namespace burnin::worker
