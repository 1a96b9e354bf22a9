#pragma once

#include "cli/cluster/cluster.hpp"
#include "cli/command.hpp"

namespace burnin::cli {

struct ReferenceOptions {
  std::string name;
  std::string campaign;
  bool replace = false;
  /// The operator's; empty to look for it.
  std::string ns;
  ClusterOptions cluster;
  Format format = Format::Table;
};

/// `burnin reference save`: stores what a passed campaign's training runs agreed on, in a ConfigMap.
ExitCode saveReference(const ReferenceOptions& options);

/// `burnin reference show`. Its JSON is the file that the worker reads.
ExitCode showReference(const ReferenceOptions& options);

}  // namespace burnin::cli
