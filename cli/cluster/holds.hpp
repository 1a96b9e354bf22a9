#pragma once

#include "cli/cluster/stored.hpp"

namespace burnin::cli {

/// The nodes that a campaign with `holdUntilPassed` still held when it was deleted.
struct LeftHold {
  std::string campaign;
  std::vector<std::string> nodes;
  /// What lifts the holds without a test.
  std::string command;

  std::string problem() const;
  std::string wayOut() const;
};

std::vector<LeftHold> holdsLeftBehind(const ByName<StoredNode>& nodes,
                                      const std::vector<StoredCampaign>& campaigns);

}  // namespace burnin::cli
