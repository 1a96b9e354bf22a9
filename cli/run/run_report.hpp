#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cli/local/local_campaign.hpp"
#include "cli/run/outcome.hpp"
#include "core/api/result.hpp"

namespace burnin::cli {

/// Keeps a local run's result as a cluster would store it, so that it makes the same report.
class RunReport {
 public:
  RunReport(const CampaignFile& file, const LocalCampaign& campaign);

  /// Each status that is written, with its new evidence.
  void store(const ResultStatus& status);
  /// What `burnin report DIR` reads.
  nlohmann::json saved(const Outcome& outcome) const;
  void write(const Outcome& outcome, const std::vector<std::string>& files) const;

 private:
  const CampaignFile& file_;
  const LocalCampaign& campaign_;
  Time started_;
  std::shared_ptr<nlohmann::json> status_;
};

}  // namespace burnin::cli
