#pragma once

#include "cli/cluster/cluster.hpp"
#include "cli/plan/forecast.hpp"

namespace burnin::cli {

struct PlanningOptions {
  std::string file;
  std::string campaign;
  FleetShape shape;
  std::string nodesFile;
  ClusterOptions cluster;
  std::optional<Method> method;
  Format format = Format::Table;
};

/// These throw std::invalid_argument.
Method parseMethod(const std::string& name);
std::pair<std::string, int> parseDomainSize(const std::string& text);

/// `burnin plan`: what a campaign would run, where, and for about how long.
ExitCode plan(const PlanningOptions& options);

}  // namespace burnin::cli
