#pragma once

#include "cli/cluster/cluster.hpp"

namespace burnin::cli {

struct StopOptions {
  std::string campaign;
  /// For its tests to be stopped and its nodes freed.
  Duration timeout = std::chrono::minutes{2};
  ClusterOptions cluster;
  Format format = Format::Table;
};

/// `burnin stop`: ends a campaign with what it has.
ExitCode stop(const StopOptions& options);

struct RerunOptions {
  std::string campaign;
  bool onlyNotPassed = false;
  ClusterOptions cluster;
  Format format = Format::Table;
};

/// `burnin rerun`: starts a copy of a campaign that has ended.
ExitCode rerun(const RerunOptions& options);

}  // namespace burnin::cli
