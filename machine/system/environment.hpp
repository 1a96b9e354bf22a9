#pragma once

#include <cstdlib>
#include <string>

namespace burnin {

/// The value of an environment variable; empty if it is not set.
inline std::string variableOrEmpty(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace burnin
