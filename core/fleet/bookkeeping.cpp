#include "core/fleet/bookkeeping.hpp"

#include <algorithm>

#include "core/api/names.hpp"
#include "core/api/reasons.hpp"
#include "core/campaign/apply/campaign_status.hpp"
#include "core/campaign/apply/marks.hpp"
#include "core/campaign/apply/suspect_tests.hpp"
#include "core/campaign/model/bulk.hpp"
#include "core/campaign/model/node_history.hpp"
#include "core/campaign/model/node_state.hpp"
#include "core/campaign/model/past_speeds.hpp"
#include "core/fleet/retest_spec.hpp"
#include "core/fleet/standing.hpp"

namespace burnin {
namespace {

using Entry = decltype(UpdateRecord::entry);

void addPass(ResultEntry& entry, const CampaignSpec& spec, const Node& node, const Result& result) {
  entry.passedTests = {spec.identity};
  for (const auto& tally : result.status.runs) entry.passedTests.push_back(identityOf(spec, tally.test));
  entry.resource = spec.nodes.resource;
  if (const auto& parts = result.status.inventory; !parts.empty())
    entry.inventory = {parts, inventoryKeyOf({result, &node, Claim::Free}), result.meta.uid};
  entry.deviceCount = std::max(result.spec.expectedDevices, node.count(entry.resource).capacity);
}

ResultEntry entryOf(const FleetView& view, const Node& node, const Campaign& campaign, const Result& result) {
  ResultEntry entry{.result = result.meta, .schedule = campaign.schedule, .trigger = campaign.trigger};
  for (const auto& part : view.partsOf(node)) entry.liveResults.insert(part.result->meta.uid);
  for (const auto& [name, schedule] : view.observed.schedules) entry.liveSchedules.insert(name);
  if (!campaign.spec) return entry;
  entry.isRetest = campaign.spec->retest && campaign.spec->retest->node == node.meta.name;
  entry.settings = settingsOfTests(*campaign.spec);
  if (result.status.verdict == Verdict::Passed) addPass(entry, *campaign.spec, node, result);
  entry.isRevision = campaign.status.revision() != nullptr;
  if (!entry.isRevision) entry.speeds = speedsToKeep(*campaign.spec, {result, &node, Claim::Free});
  if (const auto trouble = result.status.inDoubt ? ownTroubleOf(result.status) : std::nullopt)
    entry.doubt = {trouble->cause.reason, kindOfTest(*campaign.spec, trouble->test)};
  entry.takesPassBack = !isLabelled(node, Verdict::Passed) && takesPassBack(result.status);
  entry.endsDoubt = result.status.verdict == Verdict::Passed &&
                    settlesDoubt(*campaign.spec, result.status, recordOf(view.observed, node));
  if (!campaign.schedule.empty() && maySuspect(*campaign.spec, result.status))
    entry.failedTest = identityOf(*campaign.spec, failedTestOf(result.status));
  // It may have been released already, which is recorded next.
  const bool reachedNode = node.quarantinedBy == result.meta.uid || failureOn(node) == result.meta.uid ||
                           (!isQuarantined(node) && node.note(names::kReleaseAnnotation));
  // A taint that was there before stays, with the failure behind it, and this one joins that.
  entry.stands = result.status.verdict == Verdict::Failed &&
                 (reachedNode || (standsFailed(node) && !result.status.drill));
  if (entry.stands)
    entry.retestSpec =
        whatFailed(*campaign.spec, node, result, view.index.resultsByCampaign[campaign.meta.uid]);
  return entry;
}

ReleaseEntry releaseOf(const Node& node) {
  using Way = ReleaseEntry::Way;
  const bool standsPassed = isLabelled(node, Verdict::Passed);
  if (node.condition && node.condition->cause.reason == reasons::kTestSuspect)
    return {Way::TestSuspect, node.condition->cause.message, standsPassed};
  const bool retested = standsPassed && node.note(names::kReleaseAnnotation);
  return {retested ? Way::Retested : Way::ByPerson, whyReleased(node), retested};
}

/// Changes are told against how a node was first seen.
bool needsBaseline(const FleetView& view, const Node& node, const NodeRecord* record) {
  if (record != nullptr && !(record->machine.driver.empty() && !driverOf(node).empty())) return false;
  return std::ranges::any_of(view.observed.schedules, [&](const auto& entry) {
    const auto& spec = entry.second.spec;
    return spec && spec->hasTriggers() && isInService(*spec, node, record);
  });
}

std::optional<Entry> nextEntry(const FleetView& view, const Node& node) {
  const auto& observed = view.observed;
  const auto* record = recordOf(observed, node);
  for (const auto& [campaign, result] : view.partsOf(node)) {
    if (record != nullptr && record->quarantine && record->quarantine->resultUid == result->meta.uid &&
        result->status.verdict != Verdict::Failed) {
      if (isFailedOnlyFor(node, result->meta.uid)) return std::nullopt;
      if (!standsFailed(node)) {
        return ReleaseEntry{ReleaseEntry::Way::LimitMended,
                            "campaign " + campaign->meta.name + " has changed the limit",
                            isLabelled(node, Verdict::Passed)};
      }
    }
    if (awaitsRecording(observed, *campaign, *result) && isConcluded(*campaign, result->status) &&
        claimantOf(node) != campaign->meta.uid) {
      return entryOf(view, node, *campaign, *result);
    }
  }
  if (record != nullptr && record->quarantine && !standsFailed(node) && !view.hasUnrecorded(node))
    return releaseOf(node);
  const bool isOutdated =
      record == nullptr ? observed.records.contains(node.meta.name) : record->goneSince.has_value();
  if (isOutdated || needsBaseline(view, node, record)) return Sighting{};
  return std::nullopt;
}

/// A release is noted by `decide`, and its annotation goes only after that.
void tidy(const FleetView& view, const Node& node, Actions& actions) {
  if (isLabelled(node, Verdict::Failed) && !standsFailed(node)) return;
  add(actions,
      markNode(node, {.record = recordOf(view.observed, node), .isRecorded = !view.hasUnrecorded(node)},
               view.now));
}

/// Release 86e70c0 did not name the result of a failure without a taint. The record and the result tell it.
void migrateFailure(const FleetView& view, const Node& node, Actions& actions) {
  const auto* record = recordOf(view.observed, node);
  if (record == nullptr || !record->quarantine || isQuarantined(node) || !standsFailed(node) ||
      !failureOn(node).empty()) {
    return;
  }
  const auto& failure = *record->quarantine;
  const auto* result = view.index.failure(failure.resultUid);
  const auto* campaign = findByName(view.observed.campaigns, failure.campaign);
  const auto& reason = failure.cause.reason;
  const auto* suspicion =
      campaign != nullptr ? heldCondition(campaign->status, reasons::kTestSuspect) : nullptr;
  // That release left a suspect test's failures marked as the budget's.
  if (suspicion != nullptr && suspicion->cause.reason == reason && campaign->status.completed)
    return add(actions, markNode(node, {.campaign = campaign, .guard = Grounds::Guard::Retract}, view.now));
  EditNode edit{.node = node.meta, .taints = node.taints};
  edit.annotations[names::kFailedInAnnotation] = failure.resultUid;
  // Its guard also missed some suspect tests, and a campaign that has ended is not looked at again.
  if (result != nullptr && result->status.withheld == Withheld::Budget && campaign != nullptr &&
      suspicion == nullptr && !failure.drill &&
      (!campaign->status.completed || reasons::isTrusted(reason) || reasons::isCorruption(reason))) {
    edit.annotations[names::kWithheldAnnotation] = reason;
  }
  actions.push_back({std::move(edit)});
}

}  // namespace

void keepRecords(const FleetView& view, const Timeouts& timeouts, Actions& actions) {
  const auto& observed = view.observed;
  Allowance allowance;
  for (const auto& [name, node] : observed.nodes) {
    if (node.note(names::kReleaseAnnotation) || node.note(names::kHeldByAnnotation))
      tidy(view, node, actions);
    if (isLabelled(node, Verdict::Failed)) migrateFailure(view, node, actions);
    auto entry = nextEntry(view, node);
    if (!entry || !allowance.take()) continue;
    const auto* stored = findByName(observed.records, name);
    actions.push_back({UpdateRecord{.node = name,
                                    .record = stored != nullptr ? std::optional{stored->meta} : std::nullopt,
                                    .nodeUid = node.meta.uid,
                                    .bootId = node.bootId,
                                    .driver = driverOf(node),
                                    .time = view.now,
                                    .entry = std::move(*entry)}});
  }
  for (const auto& [name, record] : observed.records) {
    if (observed.nodes.contains(name) || record.meta.deleted) continue;
    if (!record.goneSince) {
      actions.push_back({UpdateRecord{.node = name,
                                      .record = record.meta,
                                      .nodeUid = record.nodeUid,
                                      .time = view.now,
                                      .entry = Absence{}}});
    } else if (view.now >= *record.goneSince + timeouts.record) {
      actions.push_back({DeleteObject{DeleteObject::Kind::Record, record.meta}});
    }
  }
}

}  // namespace burnin
