#include "core/campaign/apply/marks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/names.hpp"
#include "core/api/reasons.hpp"
#include "core/campaign/model/node_history.hpp"
#include "core/campaign/model/node_state.hpp"

namespace burnin {
namespace {

constexpr const char* kNoSchedule = "NoSchedule";
constexpr std::array kAutoscalerOptOuts{names::kNoScaleDownAnnotation, names::kNoDisruptionAnnotation};

/// What becomes of the verdict that stands on a node.
enum class Change { None, Pass, PassRetest, Fail, Quarantine, TakePassBack, Retract, Release };

Change changeByResult(const Node& node, const Grounds& grounds) {
  const auto& status = grounds.result->status;
  if (status.verdict == Verdict::Passed) {
    if (!standsFailed(node)) return Change::Pass;
    return isRetestOfFailure(*grounds.spec, node, grounds.record) ? Change::PassRetest : Change::None;
  }
  if (status.verdict == Verdict::Failed && status.withheld != Withheld::SuspectTest) {
    if (isToBeTainted(node, *grounds.spec, status)) return Change::Quarantine;
    return isQuarantined(node) ? Change::None : Change::Fail;
  }
  if (status.verdict == Verdict::Failed && isQuarantinedFor(node, *grounds.result)) return Change::Retract;
  return status.reopened && isLabelled(node, Verdict::Passed) ? Change::TakePassBack : Change::None;
}

Change changeOf(const Node& node, const Grounds& grounds) {
  const auto change = grounds.result != nullptr ? changeByResult(node, grounds) : Change::None;
  const bool isReleased = isLabelled(node, Verdict::Failed) && !standsFailed(node);
  return change == Change::None && isReleased ? Change::Release : change;
}

/// Of the node's condition.
Cause causeOf(Change change, const Node& node, const Grounds& grounds) {
  if (change == Change::Release) return {reasons::kReleased, whyReleased(node)};
  const auto& campaign = grounds.campaign->meta.name;
  if (change == Change::TakePassBack)
    return {reasons::kReopened, fmt::format("campaign {} has taken its pass back", campaign)};
  if (change == Change::Retract) {
    return {reasons::kTestSuspect,
            fmt::format("most nodes failed alike in campaign {}, so its taint was lifted", campaign)};
  }
  const auto& cause = grounds.result->status.cause;
  return {cause.reason, fmt::format("campaign {}: {}", campaign, cause.message)};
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
  marks.annotations.erase(names::kDrillAnnotation);
}

void changeStanding(Marks& marks, Change change, const Node& node, const Grounds& grounds, Time now) {
  if (change == Change::None) return;
  const auto cause = causeOf(change, node, grounds);
  if (change == Change::Release || change == Change::TakePassBack) return setVerdict(marks, {}, cause, now);

  removeTaint(marks, names::kFailedTaint);
  marks.annotations.erase(names::kResultAnnotation);
  if (change == Change::Retract) return setVerdict(marks, {}, cause, now);

  const auto& status = grounds.result->status;
  setVerdict(marks, status.verdict, cause, now);
  if (change == Change::PassRetest) marks.annotations[names::kReleaseAnnotation] = passedRetest(grounds);
  if (status.verdict != Verdict::Failed) return;

  marks.annotations.erase(names::kReleaseAnnotation);
  if (status.drill) marks.annotations[names::kDrillAnnotation] = "true";
  if (change != Change::Quarantine) return;
  marks.taints.push_back({names::kFailedTaint, cause.reason, kNoSchedule});
  marks.annotations[names::kResultAnnotation] = grounds.result->meta.uid;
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
  if (change != Change::Quarantine) return std::nullopt;
  const auto cause = causeOf(change, node, grounds);
  return {{reasons::kQuarantined, fmt::format("{} in {}", cause.reason, cause.message)}};
}

}  // namespace

Marks marksOn(const Node& node) {
  Marks marks{.taints = node.taints,
              .verdict = std::string{node.labels.find(names::kVerdictLabel).value_or("")},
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
  if (grounds.result != nullptr && change != Change::Quarantine && change != Change::Retract)
    admitOrHold(marks, grounds);
  if (grounds.isRecorded) dropSpentAnnotations(marks, node, grounds);
  return marks;
}

std::optional<Action> markNode(const Node& node, const Grounds& grounds, Time now) {
  const auto present = marksOn(node);
  const auto wanted = wantedMarks(node, grounds, now);
  if (wanted == present) return std::nullopt;
  const auto change = changeOf(node, grounds);
  Action action{.change = difference(node, present, wanted),
                .urgent = change == Change::Quarantine || change == Change::Retract};
  if (auto cause = eventOf(change, node, grounds))
    action.events.push_back(
        {Event::Subject::Node, node.meta, change == Change::Quarantine, std::move(*cause)});
  return action;
}

bool isToBeTainted(const Node& node, const CampaignSpec& spec, const ResultStatus& status) {
  // Only a real failure may replace the cause of a quarantine.
  return status.verdict == Verdict::Failed && spec.taintFailures && status.withheld == Withheld::No &&
         !(status.drill && isQuarantined(node));
}

}  // namespace burnin
