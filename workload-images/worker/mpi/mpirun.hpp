#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "machine/system/process.hpp"

namespace burnin::worker {

using Variables = std::map<std::string, std::string>;

struct Mpirun {
  /// What each rank runs.
  std::vector<std::string> program;
  /// In Open MPI's spelling, with slots for all the ranks.
  std::filesystem::path hostfile;
  int nodes = 1;
  int ranks = 1;
  /// For every rank.
  Variables variables;
  /// The user's own words for mpirun.
  std::vector<std::string> options;
  /// The SSH client that reaches the hosts; null when the only host is this one.
  const Command* ssh = nullptr;
};

/// Open MPI 4's command for `job`. Throws Inconclusive when the image lacks Open MPI.
Command mpirunCommand(const Mpirun& job);

}  // namespace burnin::worker
