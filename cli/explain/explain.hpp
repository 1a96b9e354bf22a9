#pragma once

#include "cli/cluster/cluster.hpp"

namespace burnin::cli {

struct ExplainOptions {
  std::string node;
  /// Or a schedule, or a folder of saved runs. Empty for the last campaign that tested the node.
  std::string campaign;
  ClusterOptions cluster;
  Format format = Format::Table;
};

/// `burnin explain`: why a node passed or did not.
ExitCode explain(const ExplainOptions& options);

}  // namespace burnin::cli
