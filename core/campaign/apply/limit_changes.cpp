#include "core/campaign/apply/limit_changes.hpp"

#include "core/api/text.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/node_history.hpp"

namespace burnin {
namespace {

constexpr size_t kMostLimitChanges = 8;
constexpr size_t kLimitsBytes = 1000;

}  // namespace

std::optional<CampaignStatus> statusAfterLimitChange(const Campaign& campaign, Time now) {
  const auto& stored = campaign.status;
  if (!campaign.spec || !stored.started || campaign.meta.deleted ||
      campaign.generation == stored.observedGeneration || campaign.spec->limits == stored.limits) {
    return std::nullopt;
  }
  auto status = stored;
  auto& changes = status.limitChanges;
  if (changes.size() >= kMostLimitChanges) changes.erase(changes.begin());
  changes.push_back({std::chrono::floor<std::chrono::seconds>(now), campaign.generation,
                     head(stored.limits, kLimitsBytes), head(campaign.spec->limits, kLimitsBytes),
                     stored.revision() != nullptr ? stored.revision()->finished : stored.completed});
  status.limits = campaign.spec->limits;
  status.observedGeneration = campaign.generation;
  status.completed.reset();
  for (auto& condition : status.conditions) {
    // So that whoever waits for the new verdict does not get the old one.
    if (condition.type == "Complete" || condition.type == "Passed")
      condition = {condition.type,
                   condition.type == "Complete" ? "False" : "Unknown",
                   {"Running", "its limits have changed"},
                   now};
  }
  return status;
}

bool hasPendingLimits(const CampaignStatus& status) {
  return !status.limitChanges.empty() && status.limitChanges.back().pending;
}

void forwardRevision(const Context& context, CampaignNode& member) {
  const auto& stored = member.result->status;
  if (!member.edited() || member.status().verdict == stored.verdict) return;
  const auto& change = *context.campaign.status.revision();
  const auto* record = member.node != nullptr ? recordOf(context.observed, *member.node) : nullptr;
  const bool isOutdated =
      record != nullptr && record->lastTest > change.finished && !member.isFailedOnlyForThis();
  const bool reachesNode = !isOutdated && !whyWithdrawn(context, member);
  member.edit().needsReservation = reachesNode && !member.claimed();
  if (reachesNode) member.edit().revision = change.generation;
}

bool awaitsRetraction(const Context& context, const CampaignNode& member) {
  if (context.campaign.status.limitChanges.empty() || member.node == nullptr ||
      member.status().verdict == Verdict::Failed)
    return false;
  const auto* record = recordOf(context.observed, *member.node);
  return member.isFailedOnlyForThis() ||
         (record != nullptr && record->quarantine &&
          record->quarantine->resultUid == member.result->meta.uid && !standsFailed(*member.node) &&
          !context.observed.refusals.contains(recordTarget(member.name())));
}

}  // namespace burnin
