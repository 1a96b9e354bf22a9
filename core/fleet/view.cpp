#include "core/fleet/view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/digest.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/node_history.hpp"
#include "core/campaign/model/node_state.hpp"

namespace burnin {

FleetView::FleetView(const Observed& state, Time time) : observed(state), now(time), index(state) {
  for (const auto& [name, campaign] : observed.campaigns) {
    if (campaign.status.completed) continue;
    for (const auto* result : index.resultsByCampaign[campaign.meta.uid]) {
      parts_[result->spec.nodeUid].push_back({&campaign, result});
    }
  }
}

const std::vector<FleetView::Part>& FleetView::partsOf(const Node& node) const {
  static const std::vector<Part> none;
  const auto found = parts_.find(node.meta.uid);
  return found == parts_.end() ? none : found->second;
}

bool FleetView::isAnyStarting() const {
  return std::ranges::any_of(observed.campaigns, [](const auto& entry) {
    const auto& campaign = entry.second;
    return !campaign.trigger.empty() && !campaign.status.started && !campaign.meta.deleted &&
           campaign.status.phase != Phase::Suspended;
  });
}

bool FleetView::hasUnrecorded(const Node& node) const {
  return std::ranges::any_of(partsOf(node), [&](const Part& part) {
    return awaitsRecording(observed, *part.campaign, *part.result);
  });
}

bool FleetView::isIdle(const Node& node, std::string_view resource) const {
  const auto isDue = [](const Part& part) {
    return !part.result->status.verdict && part.campaign->status.phase != Phase::Suspended;
  };
  return node.ready && !node.meta.deleted && claimantOf(node).empty() &&
         occupantOf(index, node, resource) == nullptr && std::ranges::none_of(partsOf(node), isDue);
}

std::string campaignName(std::string_view first, std::string_view second, std::string_view identity) {
  // With the digest it fits a label's value.
  constexpr size_t kLongestStem = 52;
  auto stem = fmt::format("{}-{}", first, second).substr(0, kLongestStem);
  std::ranges::replace(stem, '.', '-');
  return stem + "-" + shortDigest(identity);
}

}  // namespace burnin
