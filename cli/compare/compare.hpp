#pragma once

#include "cli/cluster/cluster.hpp"

namespace burnin::cli {

struct CompareOptions {
  /// Each is a campaign, a schedule, a folder of saved runs, or a report that was saved as JSON.
  std::string before;
  std::string after;
  ClusterOptions cluster;
  Format format = Format::Table;
};

/// `burnin compare`: what has changed for each node.
ExitCode compare(const CompareOptions& options);

}  // namespace burnin::cli
