#pragma once

#include "core/campaign/isolate/standing.hpp"
#include "core/campaign/model/campaign_node.hpp"

/// A bad uplink that no label tells of parts the fleet into two sides. Nodes pass within each, and so look
/// like good partners, and fail across.
namespace burnin {

/// Racks are mostly numbered in order, so one of the like nodes next to a suspect by name is on its side.
/// These are those that it has yet to run with; none if a label places it, or if wrong answers follow it.
std::vector<std::string> untriedNeighbours(const Context& context, const CampaignNode& suspect);

/// A suspect's partners, with how often it passed or failed with each.
class Sides {
 public:
  Sides(const Context& context, const CampaignNode& suspect);

  /// It passes with some and fails with several others, and none has given both results. A fault of its own
  /// that comes and goes would, once the same pairs run again.
  bool mayBeSplit() const;
  /// They have run again often enough.
  bool isSplit() const;
  /// The partners to run with again, while it may be split.
  const std::map<std::string, int>& toRepeat() const;

  SharedFault fault() const;

 private:
  const Context& context_;
  const CampaignNode& suspect_;
  std::map<std::string, int> passed_;
  std::map<std::string, int> failed_;
};

}  // namespace burnin
