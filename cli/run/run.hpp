#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace burnin::cli {

struct RunOptions {
  std::string file;
  std::string campaign;
  std::string worker;
  /// Empty for the host's name.
  std::string node;
  /// Each is KINDS=COMMAND.
  std::vector<std::string> containers;
  std::optional<uint64_t> seed;
  std::vector<std::string> reports;
  bool verbose = false;
  Format format = Format::Table;
};

/// `burnin run`: a campaign's single-node tests on this machine.
ExitCode run(const RunOptions& options);

}  // namespace burnin::cli
