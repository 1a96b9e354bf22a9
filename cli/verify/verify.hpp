#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace burnin::cli {

struct VerifyOptions {
  /// Files, folders, or "-" for standard input.
  std::vector<std::string> paths;
  std::optional<double> slowFactor;
  /// For CP-Bench's logs: a healthy one, and the step time to meet.
  std::string reference;
  std::optional<double> targetStepTimeMs;
  Format format = Format::Table;
};

/// Both throw std::invalid_argument.
double parseSlowFactor(const std::string& text);
double parseStepTime(const std::string& text);

/// `burnin verify`: judges saved logs. A file that cannot be read is named, and the others are still judged.
ExitCode verify(const VerifyOptions& options);

}  // namespace burnin::cli
