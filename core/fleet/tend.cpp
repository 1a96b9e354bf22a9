#include "core/fleet/tend.hpp"

#include <algorithm>

#include "core/api/names.hpp"
#include "core/campaign/model/node_state.hpp"
#include "core/fleet/bookkeeping.hpp"
#include "core/fleet/retests.hpp"
#include "core/fleet/schedules.hpp"

namespace burnin {
namespace {

void expireCampaigns(const FleetView& view, const Timeouts& timeouts, Actions& actions) {
  for (const auto& [name, campaign] : view.observed.campaigns) {
    const auto life =
        campaign.spec && campaign.spec->timeToLive ? campaign.spec->timeToLive : timeouts.campaign;
    const auto& ended = campaign.status.completed;
    if (life && ended && !campaign.meta.deleted && view.now >= *ended + *life) {
      actions.push_back({DeleteObject{DeleteObject::Kind::Campaign, campaign.meta}});
    }
  }
}

}  // namespace

Actions tendFleet(const Observed& observed, const Timeouts& timeouts, Time now) {
  const FleetView view{observed, now};
  auto actions = decideWith(view.index, observed, timeouts, now);
  keepRecords(view, timeouts, actions);
  if (observed.leaving) return actions;
  answerRetests(view, actions);
  runSchedules(view, actions);
  expireCampaigns(view, timeouts, actions);
  return actions;
}

bool hasLeftNothing(const Observed& observed) {
  const auto isHeldUp = [](const auto& entry) {
    return std::ranges::any_of(entry.second.finalizers, [](const std::string& name) {
      return name == names::kFinalizer || name == names::kWebhookFinalizer;
    });
  };
  return Index{observed}.campaignsWithWorkloads.empty() &&
         std::ranges::none_of(observed.campaigns, isHeldUp) &&
         std::ranges::all_of(observed.nodes,
                             [](const auto& entry) { return claimantOf(entry.second).empty(); });
}

}  // namespace burnin
