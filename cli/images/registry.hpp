#pragma once

#include <string>

namespace burnin::cli {

/// Empty for a name without one, which a node looks up on Docker Hub.
inline std::string registryOf(const std::string& image) {
  const auto first = image.substr(0, image.find('/'));
  const bool isHost = first == "localhost" || first.find_first_of(".:") != std::string::npos;
  return isHost && first != image ? first : "";
}

}  // namespace burnin::cli
