#include "core/campaign/schedule/dispatch.hpp"

#include <algorithm>

#include "core/campaign/model/bulk.hpp"

namespace burnin {

bool isIdle(const CampaignNode& member) {
  const bool lacksOnlyPartners = member.obstacle && member.obstacle->kind == Obstacle::Kind::NoPartners;
  return !member.status().current && !member.placed && !member.heldUp &&
         (!member.obstacle || lacksOnlyPartners);
}

Dispatch::Dispatch(const Context& context, const CampaignNodes& members, Capacity capacity)
    : context_(context), capacity_(std::move(capacity)) {
  for (const auto* member : members) {
    if (member->status().current) capacity_.occupy(member->node);
    lastStart_ = std::max(lastStart_, member->status().lastStart);
  }
}

bool Dispatch::hold(CampaignNode& member) {
  if (!member.wanted && capacity_.has(member.node)) {
    capacity_.occupy(member.node);
    member.wanted = true;
  }
  return member.wanted;
}

CampaignNodes Dispatch::holdSome(const CampaignNodes& candidates, size_t most, size_t unit) {
  CampaignNodes chosen;
  std::vector<bool> isNew;
  for (auto* member : candidates) {
    if (chosen.size() == most) break;
    const bool had = member->wanted;
    if (!hold(*member)) continue;
    chosen.push_back(member);
    isNew.push_back(!had);
  }
  for (; chosen.size() % unit != 0; chosen.pop_back()) {
    if (!isNew[chosen.size() - 1]) continue;
    capacity_.vacate(chosen.back()->node);
    chosen.back()->wanted = false;
  }
  return chosen;
}

bool Dispatch::launch(int step, const Party& party) {
  CampaignNodes members;
  for (const auto& part : party) members.push_back(part.member);
  if (holdSome(members, members.size(), members.size()).empty()) return false;
  for (auto* member : members) {
    member->placed = true;
    member->obstacle.reset();
  }
  if (!canBegin(party)) return true;
  beginRun(context_, party, step);
  lastStart_ = context_.now;
  ++begun_;
  return true;
}

// Idleness is checked after reserving, so no other pod can slip in between.
bool Dispatch::canBegin(const Party& party) const {
  if (begun_ == kBulkPerDecision) return false;
  const auto interval = context_.spec.startInterval;
  if (interval != Duration{} && lastStart_ && context_.now < *lastStart_ + interval) return false;
  return std::ranges::all_of(party, [&](const Part& part) {
    return part.member->held() && !context_.index.nodesWithOurLivePods.contains(part.member->name());
  });
}

}  // namespace burnin
