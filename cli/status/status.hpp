#pragma once

#include <vector>

#include "cli/cluster/cluster.hpp"

namespace burnin::cli {

struct StatusOptions {
  /// Empty for those that have not ended, or else the latest.
  std::vector<std::string> campaigns;
  bool watch = false;
  Duration interval = std::chrono::seconds{2};
  ClusterOptions cluster;
  Format format = Format::Table;
};

/// `burnin status`: how far campaigns are, and which nodes are bad.
ExitCode status(const StatusOptions& options);

}  // namespace burnin::cli
