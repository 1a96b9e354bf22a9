#pragma once

#include <string>
#include <vector>

#include "core/api/defaults.hpp"

namespace burnin::worker {

struct DcgmOptions {
  int devices = 0;
  int level = defaults::kDcgmLevel;
  /// Such as "diagnostic.test_duration=300".
  std::vector<std::string> parameters;
};

}  // namespace burnin::worker
