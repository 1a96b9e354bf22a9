#pragma once

#include <cstdio>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

namespace burnin::fuzz {

/// By name. A target reads one input, and aborts or lets an exception out if it meets a fault.
using Targets = std::map<std::string, void (*)(std::string_view)>;

Targets clusterTargets();
Targets fileTargets();
Targets sysfsTargets();
Targets toolTargets();

/// A reader may refuse its input only in the way that its callers expect.
template <typename Refusal = std::invalid_argument>
bool accepts(const auto& read) {
  try {
    read();
    return true;
  } catch (const Refusal&) {
    return false;
  }
}

inline void require(bool holds, const char* property) {
  if (holds) return;
  std::fprintf(stderr, "ERROR: it is not so that %s\n", property);
  std::abort();
}

}  // namespace burnin::fuzz
