#include "cli/status/snapshot.hpp"

#include <algorithm>

#include "cli/output/words.hpp"
#include "core/api/names.hpp"
#include "core/campaign/model/node_state.hpp"

namespace burnin::cli {

std::vector<const StoredNode*> Snapshot::failedNodes() const {
  std::vector<const StoredNode*> failed;
  for (const auto& [name, node] : nodes) {
    if (standsFailed(node)) failed.push_back(&node);
  }
  std::ranges::sort(failed, inNaturalOrder,
                    [](const Node* node) { return std::string_view{node->meta.name}; });
  return failed;
}

int percentOf(const Estimate& estimate) { return static_cast<int>(100 * estimate.done); }

std::vector<Cause> alertsOf(const Campaign& campaign) {
  std::vector<Cause> alerts;
  for (const auto& [type, truth, cause, changed] : campaign.status.conditions) {
    const bool isGuard = type != "Complete" && type != "Passed" && truth == "True";
    const bool isOdd =
        type == "Complete" && (truth == "True" ? campaign.status.summary.total == 0
                                               : cause.reason != nameOf(campaign.status.phase));
    if (isGuard || isOdd) alerts.push_back({isGuard ? type : cause.reason, cause.message});
  }
  return alerts;
}

Summary tallyOf(const StoredCampaign& campaign) {
  if (campaign.status.completed) return campaign.status.summary;
  Summary summary{.total = static_cast<int>(campaign.results.size())};
  for (const auto& result : campaign.results) {
    if (result.status.verdict) ++summary[*result.status.verdict];
  }
  return summary;
}

bool isTainted(const Snapshot& snapshot, const std::string& name) {
  const auto* node = findByName(snapshot.nodes, name);
  return node != nullptr && node->taint(names::kFailedTaint) != nullptr;
}

}  // namespace burnin::cli
