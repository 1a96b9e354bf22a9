#pragma once

#include <nlohmann/json_fwd.hpp>

#include <memory>
#include <string>
#include <vector>

#include "core/api/campaign.hpp"

namespace burnin::cli {

struct CampaignFile {
  std::string name;
  /// As the API server would store it: valid, and with its defaults.
  std::shared_ptr<const nlohmann::json> spec;
  /// As the operator would read it.
  std::shared_ptr<const CampaignSpec> settings;
  /// What in the file was passed over.
  std::vector<std::string> notes;
};

/// Reads the campaign in a file, or in standard input for "-". `name` chooses among several.
/// Where there is no such campaign, a schedule's template stands for one.
/// Throws UsageError, with a line for each mistake that `kubectl apply` would be refused for,
/// or else with what the operator could not read.
CampaignFile readCampaignFile(const std::string& path, const std::string& name);

}  // namespace burnin::cli
