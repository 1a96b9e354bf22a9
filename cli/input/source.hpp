#pragma once

#include <string>

namespace burnin::cli {

struct Source {
  /// For messages; safe to show.
  std::string name;
  std::string bytes;
};

/// Reads a file, or standard input for "-". Throws UsageError, also as soon as it is over the limit.
Source readSource(const std::string& path, size_t maxMebibytes);

}  // namespace burnin::cli
