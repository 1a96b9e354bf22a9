#pragma once

#include "cli/cluster/cluster.hpp"

namespace burnin::cli {

struct DoctorOptions {
  /// Empty for the acceptance profile on every GPU node.
  std::string file;
  std::string campaign;
  /// The operator's; empty to find it.
  std::string ns;
  ClusterOptions cluster;
  Format format = Format::Table;
};

/// `burnin doctor`: what would spoil a campaign, and how to fix it. It changes nothing.
ExitCode doctor(const DoctorOptions& options);

}  // namespace burnin::cli
