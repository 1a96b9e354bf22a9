#include "core/fleet/view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/digest.hpp"
#include "core/campaign/node_marks.hpp"
#include "core/campaign/obstacles.hpp"
#include "core/campaign/past.hpp"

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
  return node.ready && !node.meta.deleted && claimantOf(node).empty() && !standsFailed(node) &&
         occupantOf(index, node, resource) == nullptr && std::ranges::none_of(partsOf(node), isDue);
}

std::string driverOf(const Node& node) {
  if (const auto full = node.labels.find("nvidia.com/cuda.driver-version.full")) return std::string{*full};
  std::string version;
  for (const auto* key :
       {"nvidia.com/cuda.driver.major", "nvidia.com/cuda.driver.minor", "nvidia.com/cuda.driver.rev"}) {
    const auto part = node.labels.find(key).value_or("");
    if (!part.empty()) version.append(version.empty() ? "" : ".").append(part);
  }
  return version;
}

std::string campaignName(std::string_view first, std::string_view second, std::string_view identity) {
  // With the digest it fits a label's value.
  constexpr size_t kLongestStem = 52;
  auto stem = fmt::format("{}-{}", first, second).substr(0, kLongestStem);
  std::ranges::replace(stem, '.', '-');
  return stem + "-" + shortDigest(identity);
}

}  // namespace burnin
