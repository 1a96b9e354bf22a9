#pragma once

#include "cli/cluster/cluster.hpp"

namespace burnin::cli {

struct EvidenceOptions {
  std::string node;
  /// Empty for its latest failure.
  std::string campaign;
  /// Empty for evidence-NODE.tar.gz, and "-" for standard output.
  std::string file;
  ClusterOptions cluster;
  Format format = Format::Table;
};

/// `burnin evidence`: an archive for a vendor's return claim.
ExitCode evidence(const EvidenceOptions& options);

}  // namespace burnin::cli
