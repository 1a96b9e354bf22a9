#pragma once

#include <string>
#include <vector>

#include "core/api/result_document.hpp"
#include "workload-images/worker/system/stop.hpp"

namespace burnin::worker {

struct DcgmOptions {
  int devices = 0;
  int level = 2;
  /// Such as "diagnostic.test_duration=300".
  std::vector<std::string> parameters;
};

/// Runs `dcgmi diag`, with a host engine of its own unless one already answers.
ResultDocument runDcgm(const DcgmOptions& options, const Stop& stop);

}  // namespace burnin::worker
