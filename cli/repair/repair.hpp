#pragma once

#include <vector>

#include "cli/cluster/cluster.hpp"

namespace burnin::cli {

struct RetestOptions {
  std::vector<std::string> nodes;
  /// Empty to run only what failed.
  std::string campaign;
  bool wait = false;
  /// For the operator's answer.
  Duration timeout = std::chrono::seconds{30};
  ClusterOptions cluster;
  Format format = Format::Table;
};

/// `burnin retest`: asks the operator to test nodes again, and reports its answers.
ExitCode retest(const RetestOptions& options);

struct ReleaseOptions {
  std::vector<std::string> nodes;
  std::string reason;
  ClusterOptions cluster;
  Format format = Format::Table;
};

/// Throws std::invalid_argument for one that a record could not keep whole.
std::string parseReleaseReason(const std::string& text);

/// `burnin release`: ends quarantines on a person's word.
ExitCode release(const ReleaseOptions& options);

}  // namespace burnin::cli
