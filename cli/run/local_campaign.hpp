#pragma once

#include "cli/input/campaign_file.hpp"
#include "cli/run/outcome.hpp"
#include "core/api/campaign.hpp"
#include "machine/system/process.hpp"

namespace burnin::cli {

/// A campaign cut down to what one machine with no cluster can do.
struct LocalCampaign {
  std::string name;
  std::shared_ptr<const CampaignSpec> spec;
  std::vector<LeftOut> leftOut;
  /// The settings that do not apply as written.
  std::vector<std::string> notes;
};

/// Selects `host` alone, whatever the file selects.
LocalCampaign forThisMachine(const CampaignFile& file, const std::string& host);

/// Whether it tests devices that NVML does not know, as only a user's command can.
bool hasOtherDevices(const CampaignSpec& spec);

/// The literal values in the `env` of the campaign's `pod` and then the test's.
Environment environmentOf(const Test& test);

}  // namespace burnin::cli
