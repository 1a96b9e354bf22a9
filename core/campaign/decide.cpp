#include "core/campaign/decide.hpp"

#include <algorithm>

#include "core/api/names.hpp"
#include "core/api/reasons.hpp"
#include "core/campaign/advance.hpp"
#include "core/campaign/apply/limit_changes.hpp"
#include "core/campaign/apply/suspect_tests.hpp"
#include "core/campaign/apply/sweep.hpp"
#include "core/campaign/apply/withheld.hpp"
#include "core/campaign/model/node_history.hpp"
#include "core/campaign/model/node_state.hpp"

namespace burnin {
namespace {

std::vector<const Campaign*> oldestFirst(const ByName<Campaign>& campaigns) {
  std::vector<const Campaign*> sorted;
  for (const auto& [name, campaign] : campaigns) sorted.push_back(&campaign);
  std::ranges::stable_sort(sorted, {}, [](const Campaign* campaign) { return campaign->meta.created; });
  return sorted;
}

bool standsStill(const Campaign& campaign) {
  return std::ranges::any_of(campaign.status.conditions, [](const Condition& each) {
    return each.cause.reason == reasons::kUndecidable;
  });
}

bool hasLeftovers(const Context& context) {
  const auto& observed = context.observed;
  const auto& index = context.index;
  const auto& campaign = context.campaign;
  const auto& campaignUid = campaign.meta.uid;
  const auto isUnrecorded = [&](const Result* result) { return waitsForRecord(observed, campaign, *result); };
  return index.campaignsWithWorkloads.contains(campaignUid) ||
         std::ranges::any_of(index.resultsByCampaign[campaignUid], isUnrecorded) ||
         std::ranges::any_of(observed.nodes,
                             [&](const auto& entry) { return claimantOf(entry.second) == campaignUid; }) ||
         (!campaign.status.completed && !standsStill(campaign) && hasMarksToRetract(context));
}

/// A completed campaign has no finalizer, so it can be deleted after the operator is uninstalled.
std::optional<Action> updateFinalizer(const Context& context) {
  const auto& observed = context.observed;
  const auto& campaign = context.campaign;
  auto finalizers = campaign.finalizers;
  const bool had = std::erase(finalizers, names::kFinalizer) > 0;
  const bool needs =
      campaign.meta.deleted || observed.leaving ? had && hasLeftovers(context) : !campaign.status.completed;
  const bool dropsWebhook =
      (!observed.announces || observed.leaving) && std::erase(finalizers, names::kWebhookFinalizer) > 0;
  const bool addsWebhook = observed.announces && !observed.leaving && needs && !campaign.meta.deleted &&
                           std::ranges::count(finalizers, names::kWebhookFinalizer) == 0;
  if (had == needs && !dropsWebhook && !addsWebhook) return std::nullopt;
  if (needs) finalizers.emplace_back(names::kFinalizer);
  if (addsWebhook) finalizers.emplace_back(names::kWebhookFinalizer);
  return Action{.change = SetFinalizers{campaign.meta, std::move(finalizers)}, .urgent = true};
}

bool goesOn(const Campaign& campaign) {
  const auto& status = campaign.status;
  return campaign.spec && status.started && !status.completed && !campaign.meta.deleted &&
         !standsStill(campaign) && status.limits.value_or(campaign.spec->limits) == campaign.spec->limits &&
         !hasPendingLimits(status);
}

}  // namespace

Actions decide(const Observed& observed, const Timeouts& timeouts, Time now) {
  return decideWith(Index{observed}, observed, timeouts, now);
}

Actions decideWith(const Index& index, const Observed& observed, const Timeouts& timeouts, Time now) {
  static const CampaignSpec kUnreadableSpec{.taintFailures = false};
  Actions actions;
  sweep(observed, index, now, actions);

  TakenNodes taken;
  Budget budget{observed, index, now};
  for (const auto* campaign : oldestFirst(observed.campaigns)) {
    const Context context{observed, index,     timeouts,
                          now,      *campaign, campaign->spec ? *campaign->spec : kUnreadableSpec};
    if (auto action = updateFinalizer(context)) {
      actions.push_back(std::move(*action));
    } else if (auto status = statusAfterLimitChange(*campaign, now);
               status && !(observed.leaving && campaign->status.completed)) {
      actions.push_back({.change = SetCampaignStatus{campaign->meta, std::move(*status)}, .urgent = true});
    } else if (!campaign->status.completed) {
      advance(context, taken, budget, actions);
    }
  }
  budget.serveWithheld(actions);
  followWithheldTaints(observed, index, now, actions);
  add(actions, budget.write());
  std::ranges::stable_partition(actions, &Action::urgent);
  return actions;
}

Actions decideTaints(const Observed& observed, const Timeouts& timeouts, Time now) {
  const Index index{observed};
  Actions actions;
  Budget budget{observed, index, now};
  for (const auto* campaign : oldestFirst(observed.campaigns)) {
    if (!observed.leaving && goesOn(*campaign))
      advanceTaints({observed, index, timeouts, now, *campaign, *campaign->spec}, budget, actions);
  }
  add(actions, budget.write());
  return actions;
}

Actions decideLogs(const Observed& observed, const Timeouts& timeouts, Time now) {
  if (observed.logs.empty()) return {};
  const Index index{observed};
  Actions actions;
  for (const auto* campaign : oldestFirst(observed.campaigns)) {
    if (goesOn(*campaign)) advanceLogs({observed, index, timeouts, now, *campaign, *campaign->spec}, actions);
  }
  return actions;
}

ByName<ResultStatus> judgeAgain(const Observed& observed, Campaign campaign, Time now) {
  const Index index{observed};
  const Timeouts timeouts;
  campaign.status.limitChanges = {{.time = now, .finished = now}};
  return judgedWithoutRuns({observed, index, timeouts, now, campaign, *campaign.spec});
}

}  // namespace burnin
