#pragma once

#include "cli/cluster/cluster.hpp"

namespace burnin::cli {

struct LogsOptions {
  std::string node;
  /// Empty for the one that is testing the node, or else the last that did.
  std::string campaign;
  /// Empty for all.
  std::string test;
  bool follow = false;
  ClusterOptions cluster;
  Format format = Format::Table;
};

/// `burnin logs`: what a node's past tests printed last, and what its running one prints.
ExitCode logs(const LogsOptions& options);

}  // namespace burnin::cli
