#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cli/repair/repair.hpp"
#include "core/api/meta.hpp"

namespace burnin::cli {

struct RetestRequest {
  std::string node;
  /// With neither, the operator has not answered.
  std::string campaign;
  std::string refusal;
  std::vector<std::string> partners;
  std::optional<Verdict> verdict;
  Cause cause;
  bool quarantined = false;
};

/// Asks the operator, and prints its answers as they come. It does not wait for verdicts.
std::vector<RetestRequest> requestRetests(Cluster& cluster, const RetestOptions& options);

nlohmann::json requestAsJson(const RetestRequest& request);
ExitCode worstOf(const std::vector<RetestRequest>& requests);

}  // namespace burnin::cli
