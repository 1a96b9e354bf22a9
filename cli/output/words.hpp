#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace burnin::cli {

/// Such as "1 node" or "8 nodes".
inline std::string counted(int64_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

/// Such as "a, b and 3 more".
inline std::string listed(const std::vector<std::string>& items, size_t most) {
  std::string text;
  for (size_t i = 0; i < items.size(); ++i) {
    if (i == most) return text + " and " + std::to_string(items.size() - i) + " more";
    text.append(i > 0 ? ", " : "").append(items[i]);
  }
  return text;
}

}  // namespace burnin::cli
