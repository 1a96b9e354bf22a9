#include "core/campaign/apply/marks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/names.hpp"
#include "core/api/reasons.hpp"
#include "core/campaign/model/hiding.hpp"
#include "core/campaign/model/node_history.hpp"
#include "core/campaign/model/node_state.hpp"

namespace burnin {
namespace {

constexpr const char* kNoSchedule = "NoSchedule";
constexpr std::array kAutoscalerOptOuts{names::kNoScaleDownAnnotation, names::kNoDisruptionAnnotation};

/// What becomes of the verdict that stands on a node.
enum class Change {
  None,
  Pass,
  PassRetest,
  Fail,
  Quarantine,
  LandTaint,
  Displace,
  TakePassBack,
  Retract,
  Release
};

Change changeByResult(const Node& node, const Grounds& grounds) {
  const auto& status = grounds.result->status;
  if (status.verdict != Verdict::Failed && isFailedOnlyFor(node, grounds.result->meta.uid))
    return Change::Retract;
  if (status.verdict == Verdict::Passed) {
    if (!standsFailed(node))
      return settlesDoubt(*grounds.spec, status, grounds.record) ? Change::Pass : Change::None;
    return isRetestOfFailure(*grounds.spec, node, grounds.record) ? Change::PassRetest : Change::None;
  }
  if (status.verdict == Verdict::Failed && status.withheld != Withheld::SuspectTest) {
    if (isToBeTainted(node, *grounds.spec, status)) return Change::Quarantine;
    return isQuarantined(node) || (status.drill && standsFailed(node)) ? Change::None : Change::Fail;
  }
  if (status.verdict == Verdict::Failed && isFailedOnlyFor(node, grounds.result->meta.uid))
    return Change::Retract;
  return takesPassBack(status) && isLabelled(node, Verdict::Passed) ? Change::TakePassBack : Change::None;
}

Change changeByGuard(const Node& node, Grounds::Guard guard) {
  if (guard == Grounds::Guard::LandTaint && awaitsTaint(node)) return Change::LandTaint;
  if (guard == Grounds::Guard::Displace && isQuarantined(node)) return Change::Displace;
  return guard == Grounds::Guard::Retract && standsFailed(node) ? Change::Retract : Change::None;
}

Change changeOf(const Node& node, const Grounds& grounds) {
  const auto change =
      grounds.result != nullptr ? changeByResult(node, grounds) : changeByGuard(node, grounds.guard);
  const bool isReleased = isLabelled(node, Verdict::Failed) && !standsFailed(node);
  return change == Change::None && isReleased ? Change::Release : change;
}

/// Of the node's condition.
Cause causeOf(Change change, const Node& node, const Grounds& grounds) {
  if (change == Change::Release) return {reasons::kReleased, whyReleased(node)};
  const auto& campaign = grounds.campaign->meta.name;
  if (change == Change::Retract && grounds.result != nullptr &&
      grounds.result->status.verdict != Verdict::Failed)
    return {reasons::kLimitMended,
            fmt::format("campaign {} has changed the limit that it had failed", campaign)};
  if (change == Change::TakePassBack && !grounds.result->status.inDoubt &&
      grounds.result->status.sharedFaults.empty())
    return {reasons::kReopened, fmt::format("campaign {} has taken its pass back", campaign)};
  if (change == Change::Retract) {
    return {reasons::kTestSuspect,
            fmt::format("most nodes failed alike in campaign {}, so the failure was taken back", campaign)};
  }
  const auto& [meta, spec, status] = *grounds.result;
  return {status.cause.reason, fmt::format("campaign {}: {}", campaign, publicMessageOf(status, meta))};
}

std::string passedRetest(const Grounds& grounds) { return "it passed retest " + grounds.campaign->meta.name; }

bool hasTaint(const Marks& marks, std::string_view key) {
  return std::ranges::count(marks.taints, key, &Taint::key) > 0;
}

void removeTaint(Marks& marks, std::string_view key) {
  std::erase_if(marks.taints, [&](const Taint& taint) { return taint.key == key; });
}

/// A campaign that yields adds no taint. Autoscalers' opt-outs that somebody else has set stay theirs.
void takeReservation(Marks& marks, const std::string& campaignUid, bool yields) {
  if (!yields) marks.taints.push_back({names::kTestingTaint, campaignUid, kNoSchedule});
  marks.annotations[yields ? names::kClaimedByAnnotation : names::kReservedByAnnotation] = campaignUid;
  for (const auto* key : kAutoscalerOptOuts) {
    if (!marks.annotations.emplace(key, "true").second) continue;
    auto& added = marks.annotations[names::kAddedAnnotations];
    added.append(added.empty() ? "" : ",").append(key);
  }
}

void endReservation(Marks& marks) {
  removeTaint(marks, names::kTestingTaint);
  for (const auto* key : kAutoscalerOptOuts) {
    if (marks.annotations[names::kAddedAnnotations].find(key) != std::string::npos)
      marks.annotations.erase(key);
  }
  for (const auto* key :
       {names::kReservedByAnnotation, names::kClaimedByAnnotation, names::kAddedAnnotations})
    marks.annotations.erase(key);
}

/// The label and the condition always go together.
void setVerdict(Marks& marks, std::optional<Verdict> verdict, const Cause& cause, Time now) {
  const auto* status = !verdict ? "Unknown" : verdict == Verdict::Passed ? "True" : "False";
  const auto since = marks.condition && marks.condition->status == status ? marks.condition->changed : now;
  marks.condition = {names::kNodeCondition, status, cause, since};
  marks.verdict = verdict ? nameOf(*verdict) : "";
  for (const auto* key : {names::kDrillAnnotation, names::kFailedInAnnotation, names::kWithheldAnnotation,
                          names::kReplacedAnnotation})
    marks.annotations.erase(key);
}

void quarantine(Marks& marks, std::string_view reason, std::string_view resultUid) {
  marks.taints.push_back({names::kFailedTaint, std::string{reason}, kNoSchedule});
  marks.annotations[names::kResultAnnotation] = resultUid;
  marks.annotations.erase(names::kFailedInAnnotation);
  marks.annotations.erase(names::kWithheldAnnotation);
}

void endQuarantine(Marks& marks) {
  removeTaint(marks, names::kFailedTaint);
  marks.annotations.erase(names::kResultAnnotation);
}

void withhold(Marks& marks, std::string_view reason, std::string_view resultUid) {
  if (!reason.empty()) marks.annotations[names::kWithheldAnnotation] = reason;
  marks.annotations[names::kFailedInAnnotation] = resultUid;
}

/// The taint that a failure without one is owed, if any. A later failure never cancels or softens it. A drill
/// is owed none, or its healthy node could be tainted weeks later.
std::string_view taintOwed(const Node& node, const ResultStatus& status) {
  const auto earlier = awaitsTaint(node) ? *node.note(names::kWithheldAnnotation) : "";
  if (status.withheld != Withheld::Budget || status.drill) return earlier;
  return !earlier.empty() && reasons::isGraver(earlier, status.cause.reason) ? earlier : status.cause.reason;
}

void markFailure(Marks& marks, Change change, const Node& node, const Result& result) {
  const auto& status = result.status;
  marks.annotations.erase(names::kReleaseAnnotation);
  if (status.drill) marks.annotations[names::kDrillAnnotation] = "true";
  if (failureOn(node) == result.meta.uid) {
    if (const auto replaced = node.note(names::kReplacedAnnotation))
      marks.annotations[names::kReplacedAnnotation] = *replaced;
  } else if (standsFailed(node) || (isLabelled(node, Verdict::Passed) && !status.reopened)) {
    marks.annotations[names::kReplacedAnnotation] =
        nameOf(standsFailed(node) ? Verdict::Failed : Verdict::Passed);
  }
  if (change == Change::Quarantine) return quarantine(marks, status.cause.reason, result.meta.uid);
  withhold(marks, taintOwed(node, status), result.meta.uid);
}

void changeStanding(Marks& marks, Change change, const Node& node, const Grounds& grounds, Time now) {
  if (change == Change::None) return;
  if (change == Change::LandTaint)
    return quarantine(marks, *node.note(names::kWithheldAnnotation), failureOn(node));
  if (change == Change::Displace) {
    endQuarantine(marks);
    const bool isDrill = node.note(names::kDrillAnnotation).has_value();
    return withhold(marks, isDrill ? "" : node.taint(names::kFailedTaint)->value, failureOn(node));
  }
  const auto cause = causeOf(change, node, grounds);
  if (change == Change::Release || change == Change::TakePassBack) return setVerdict(marks, {}, cause, now);

  endQuarantine(marks);
  if (change == Change::Retract) {
    const bool hadPassed = node.note(names::kReplacedAnnotation) == nameOf(Verdict::Passed);
    return setVerdict(marks, hadPassed ? std::optional{Verdict::Passed} : std::nullopt, cause, now);
  }
  const auto& verdict = grounds.result->status.verdict;
  setVerdict(marks, verdict, cause, now);
  if (change == Change::PassRetest) marks.annotations[names::kReleaseAnnotation] = passedRetest(grounds);
  if (verdict == Verdict::Failed) markFailure(marks, change, node, *grounds.result);
}

void addHold(Marks& marks, const Campaign& campaign) {
  if (hasTaint(marks, names::kPendingTaint)) return;
  marks.taints.push_back({names::kPendingTaint, "", kNoSchedule});
  marks.annotations[names::kHeldByAnnotation] = campaign.meta.name;
}

void admitOrHold(Marks& marks, const Grounds& grounds) {
  const auto& status = grounds.result->status;
  const auto& choice = grounds.spec->nodes;
  if (status.reservationRemoved) return;
  if (status.verdict == Verdict::Passed) {
    if (!choice.gateTaint.empty()) removeTaint(marks, choice.gateTaint);
    if (choice.holdUntilPassed) removeTaint(marks, names::kPendingTaint);
  } else if (choice.holdUntilPassed && (status.verdict || status.reopened)) {
    addHold(marks, *grounds.campaign);
  } else if (!choice.gateTaint.empty() && status.reopened && !grounds.spec->retest &&
             !hasTaint(marks, choice.gateTaint)) {
    // The pass that admitted it has been taken back.
    marks.taints.push_back({choice.gateTaint, "", kNoSchedule});
  }
}

/// Annotations that have done their work would be misread the next time.
void dropSpentAnnotations(Marks& marks, const Node& node, const Grounds& grounds) {
  const bool standsInRecord = grounds.record != nullptr && grounds.record->quarantine;
  if (*grounds.isRecorded && !standsInRecord && !isLabelled(node, Verdict::Failed))
    marks.annotations.erase(names::kReleaseAnnotation);
  if (!hasTaint(marks, names::kPendingTaint)) marks.annotations.erase(names::kHeldByAnnotation);
}

EditNode difference(const Node& node, const Marks& from, const Marks& to) {
  EditNode edit{.node = node.meta, .taints = to.taints};
  if (to.condition != from.condition) edit.condition = to.condition;
  if (to.verdict != from.verdict)
    edit.labels[names::kVerdictLabel] = to.verdict.empty() ? std::nullopt : std::optional{to.verdict};
  if (to.barsRemediation != from.barsRemediation)
    edit.labels[names::kNoRemediationLabel] = to.barsRemediation ? std::optional{"true"} : std::nullopt;
  for (const auto& [key, value] : from.annotations) {
    if (!to.annotations.contains(key)) edit.annotations[std::string{key}] = std::nullopt;
  }
  for (const auto& [key, value] : to.annotations) {
    const auto old = from.annotations.find(key);
    if (old == from.annotations.end() || old->second != value) edit.annotations[std::string{key}] = value;
  }
  return edit;
}

std::optional<Cause> eventOf(Change change, const Node& node, const Grounds& grounds) {
  if (change == Change::Release || change == Change::Retract) return causeOf(change, node, grounds);
  if (change == Change::PassRetest) return {{reasons::kReleased, passedRetest(grounds)}};
  if (change == Change::LandTaint) {
    return {{reasons::kQuarantined,
             fmt::format("{}; the budget now has room", *node.note(names::kWithheldAnnotation))}};
  }
  if (change == Change::Displace)
    return {{"TaintWithheld", "a node with a graver fault needs its place in the quarantine budget"}};
  if (change != Change::Quarantine) return std::nullopt;
  const auto cause = causeOf(change, node, grounds);
  return {{reasons::kQuarantined, fmt::format("{} in {}", cause.reason, cause.message)}};
}

}  // namespace

Marks marksOn(const Node& node) {
  Marks marks{.taints = node.taints,
              .verdict = std::string{node.labels.find(names::kVerdictLabel).value_or("")},
              .barsRemediation = node.labels.find(names::kNoRemediationLabel).has_value(),
              .annotations = {node.notes.begin(), node.notes.end()}};
  if (node.condition) marks.condition = *node.condition;
  if (!node.reservedBy.empty()) marks.annotations[names::kReservedByAnnotation] = node.reservedBy;
  if (!node.quarantinedBy.empty()) marks.annotations[names::kResultAnnotation] = node.quarantinedBy;
  return marks;
}

Marks wantedMarks(const Node& node, const Grounds& grounds, Time now) {
  auto marks = marksOn(node);
  if (grounds.reservation == Grounds::Reservation::Take)
    takeReservation(marks, grounds.campaign->meta.uid, grounds.spec->yields);
  if (grounds.reservation == Grounds::Reservation::End) endReservation(marks);
  const auto change = changeOf(node, grounds);
  changeStanding(marks, change, node, grounds, now);
  if (grounds.holds) addHold(marks, *grounds.campaign);
  if (grounds.result != nullptr && change != Change::Retract) admitOrHold(marks, grounds);
  if (grounds.isRecorded) dropSpentAnnotations(marks, node, grounds);
  marks.barsRemediation =
      marks.verdict == nameOf(Verdict::Failed) &&
      (!hasTaint(marks, names::kFailedTaint) || marks.annotations.contains(names::kDrillAnnotation));
  return marks;
}

std::optional<Action> markNode(const Node& node, const Grounds& grounds, Time now) {
  const auto present = marksOn(node);
  const auto wanted = wantedMarks(node, grounds, now);
  if (wanted == present) return std::nullopt;
  const auto change = changeOf(node, grounds);
  const bool isOfBudget =
      change == Change::Quarantine || change == Change::LandTaint || change == Change::Displace;
  Action action{.change = difference(node, present, wanted),
                .urgent = isOfBudget || change == Change::Retract};
  if (auto cause = eventOf(change, node, grounds))
    action.events.push_back({Event::Subject::Node, node.meta, isOfBudget, std::move(*cause)});
  return action;
}

bool isToBeTainted(const Node& node, const CampaignSpec& spec, const ResultStatus& status) {
  // Only a real failure may replace the cause of one that stands.
  return status.verdict == Verdict::Failed && spec.taintFailures && status.withheld == Withheld::No &&
         !(status.drill && standsFailed(node));
}

}  // namespace burnin
