#pragma once

#include <vector>

#include "cli/command.hpp"

namespace burnin::cli {

struct ImagesOptions {
  /// Empty for all the chart's images.
  std::string file;
  std::string campaign;
  /// Helm's, the last on top.
  std::vector<std::string> values;
  /// Where this project's images have been pushed.
  std::string registry;
  std::string mirror;
  Format format = Format::Table;
};

/// Such as registry.example.com/team. Throws std::invalid_argument.
std::string parseRegistry(const std::string& text);

/// `burnin images`: what to copy to a cluster that is offline.
ExitCode images(const ImagesOptions& options);

}  // namespace burnin::cli
