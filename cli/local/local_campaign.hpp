#pragma once

#include "cli/input/campaign_file.hpp"
#include "core/api/campaign.hpp"
#include "machine/system/process.hpp"

namespace burnin::cli {

/// A step that one machine cannot run.
struct LeftOut {
  std::string test;
  int groupSize = 0;
  /// A ladder is named once, by its first rung.
  bool isLadder = false;

  std::string describe() const {
    return test + " on " + std::to_string(groupSize) + (isLadder ? " or more nodes" : " nodes");
  }
};

/// A campaign cut down to what one machine with no cluster can do.
struct LocalCampaign {
  std::string name;
  std::shared_ptr<const CampaignSpec> spec;
  std::vector<LeftOut> leftOut;
  /// The settings that do not apply as written.
  std::vector<std::string> notes;
};

/// Selects `host` alone, whatever the file selects. Unless it `isOneOfMany`, it takes the place of a drill's
/// node.
LocalCampaign forThisMachine(const CampaignFile& file, const std::string& host, bool isOneOfMany);

/// Throws std::invalid_argument unless a machine could be called so.
std::string parseMachineName(const std::string& text);

/// Whether it tests devices that NVML does not know, as only a user's command can.
bool hasOtherDevices(const CampaignSpec& spec);

/// The literal values in the `env` of the campaign's `pod` and then the test's.
Environment environmentOf(const Test& test);

}  // namespace burnin::cli
