#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "core/topology/cpu_set.hpp"

namespace burnin::cli {

struct CpusOptions {
  std::vector<std::string> arguments;
  std::optional<CpuSet> near;
  Format format = Format::Table;
};

/// `burnin cpus`: joins lists and masks.
ExitCode cpus(const CpusOptions& options);

}  // namespace burnin::cli
