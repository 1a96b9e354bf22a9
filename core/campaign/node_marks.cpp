#include "core/campaign/node_marks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/names.hpp"
#include "core/campaign/past.hpp"

namespace burnin {
namespace {

constexpr const char* kNoSchedule = "NoSchedule";
constexpr std::array kAutoscalerOptOuts{names::kNoScaleDownAnnotation, names::kNoDisruptionAnnotation};

bool hasVerdict(const Node& node, Verdict verdict) {
  return node.labels.find(names::kVerdictLabel) == nameOf(verdict);
}

/// Those that somebody else has set are neither changed nor removed.
void keepFromAutoscalers(EditNode& edit, const Node& node) {
  std::string added{node.note(names::kAddedAnnotations).value_or("")};
  for (const auto* key : kAutoscalerOptOuts) {
    if (node.note(key)) continue;
    edit.annotations[key] = "true";
    added.append(added.empty() ? "" : ",").append(key);
  }
  if (!added.empty()) edit.annotations[names::kAddedAnnotations] = added;
}

void returnToAutoscalers(EditNode& edit, const Node& node) {
  const auto added = node.note(names::kAddedAnnotations).value_or("");
  for (const auto* key : kAutoscalerOptOuts) {
    if (added.find(key) != std::string_view::npos) edit.annotations[key] = std::nullopt;
  }
  edit.annotations[names::kAddedAnnotations] = std::nullopt;
}

void removeTaint(EditNode& edit, std::string_view key) {
  std::erase_if(edit.taints, [&](const Taint& taint) { return taint.key == key; });
}

EditNode withoutReservation(const Node& node) {
  EditNode edit{.node = node.meta, .taints = node.taints};
  removeTaint(edit, names::kTestingTaint);
  edit.annotations[names::kReservedByAnnotation] = std::nullopt;
  edit.annotations[names::kClaimedByAnnotation] = std::nullopt;
  returnToAutoscalers(edit, node);
  return edit;
}

void setCondition(EditNode& edit, const Node& node, const std::string& status, const Cause& cause, Time now) {
  const bool sameStatus = node.condition && node.condition->status == status;
  if (sameStatus && node.condition->cause == cause) return;
  edit.condition = {names::kNodeCondition, status, cause, sameStatus ? node.condition->changed : now};
}

void setStandingVerdict(EditNode& edit, const Context& context, const Member& member) {
  const auto& status = member.result->status;
  const auto message = fmt::format("campaign {}: {}", context.campaign.meta.name, status.cause.message);
  setCondition(edit, *member.node, status.verdict == Verdict::Passed ? "True" : "False",
               {status.cause.reason, message}, context.now);
  edit.labels[names::kVerdictLabel] = nameOf(*status.verdict);
  if (status.verdict == Verdict::Failed) edit.annotations[names::kReleaseAnnotation] = std::nullopt;
  edit.annotations[names::kResultAnnotation] = std::nullopt;
  edit.annotations[names::kDrillAnnotation] = status.drill ? std::optional{"true"} : std::nullopt;
}

void clearStandingVerdict(EditNode& edit, const Node& node, const Cause& cause, Time now) {
  setCondition(edit, node, "Unknown", cause, now);
  edit.labels[names::kVerdictLabel] = std::nullopt;
  edit.annotations[names::kDrillAnnotation] = std::nullopt;
}

void addHold(EditNode& edit, const std::string& campaign) {
  if (std::ranges::count(edit.taints, names::kPendingTaint, &Taint::key) > 0) return;
  edit.taints.push_back({names::kPendingTaint, "", kNoSchedule});
  edit.annotations[names::kHeldByAnnotation] = campaign;
}

void admitOrHold(EditNode& edit, const Context& context, const ResultStatus& status) {
  const auto& choice = context.spec.nodes;
  if (status.reservationRemoved) return;
  if (status.verdict == Verdict::Passed) {
    if (!choice.gateTaint.empty()) removeTaint(edit, choice.gateTaint);
    if (choice.holdUntilPassed) removeTaint(edit, names::kPendingTaint);
  } else if (choice.holdUntilPassed && (status.verdict || status.reopened)) {
    addHold(edit, context.campaign.meta.name);
  } else if (!choice.gateTaint.empty() && status.reopened && !context.spec.retest &&
             std::ranges::count(edit.taints, choice.gateTaint, &Taint::key) == 0) {
    // The pass that admitted it has been taken back.
    edit.taints.push_back({choice.gateTaint, "", kNoSchedule});
  }
}

}  // namespace

std::string_view claimantOf(const Node& node) {
  const auto* taint = node.taint(names::kTestingTaint);
  if (taint != nullptr) return taint->value;
  return node.reservedBy.empty() ? node.note(names::kClaimedByAnnotation).value_or("")
                                 : std::string_view{node.reservedBy};
}

Claim claimOn(const Node& node, std::string_view campaignUid) {
  const bool tainted = node.taint(names::kTestingTaint) != nullptr;
  const auto claimant = claimantOf(node);
  if (claimant == campaignUid) return tainted || node.reservedBy.empty() ? Claim::Ours : Claim::Revoked;
  return tainted || !claimant.empty() ? Claim::Theirs : Claim::Free;
}

bool isQuarantined(const Node& node) { return node.taint(names::kFailedTaint) != nullptr; }

bool standsFailed(const Node& node) {
  if (isQuarantined(node)) return true;
  return hasVerdict(node, Verdict::Failed) && node.quarantinedBy.empty() &&
         !node.note(names::kReleaseAnnotation);
}

Action reserve(const Node& node, std::string_view campaignUid, bool yields) {
  EditNode edit{.node = node.meta, .taints = node.taints};
  if (!yields) edit.taints.push_back({names::kTestingTaint, std::string{campaignUid}, kNoSchedule});
  edit.annotations[yields ? names::kClaimedByAnnotation : names::kReservedByAnnotation] = campaignUid;
  keepFromAutoscalers(edit, node);
  return {std::move(edit)};
}

Action unreserve(const Node& node) { return {withoutReservation(node)}; }

Action handBack(const Context& context, const Member& member) {
  const auto& status = member.result->status;
  auto edit = withoutReservation(*member.node);
  const bool stands = status.verdict == Verdict::Passed ||
                      (status.verdict == Verdict::Failed && status.withheld != Withheld::SuspectTest);
  const bool lifts =
      status.verdict == Verdict::Passed && standsFailed(*member.node) && isRetestOfFailure(context, member);
  const bool isOverruled =
      status.verdict == Verdict::Passed ? standsFailed(*member.node) : isQuarantined(*member.node);
  if (lifts || (stands && !isOverruled)) setStandingVerdict(edit, context, member);
  if (!stands && status.reopened && hasVerdict(*member.node, Verdict::Passed)) {
    clearStandingVerdict(
        edit, *member.node,
        {"Reopened", fmt::format("campaign {} has taken its pass back", context.campaign.meta.name)},
        context.now);
  }
  admitOrHold(edit, context, status);
  if (!lifts) return {std::move(edit)};
  const Cause cause{"Released", "it passed retest " + context.campaign.meta.name};
  removeTaint(edit, names::kFailedTaint);
  edit.annotations[names::kReleaseAnnotation] = cause.message;
  return {.change = std::move(edit),
          .events = {{.subject = Event::Subject::Node, .regarding = member.node->meta, .cause = cause}}};
}

Action quarantine(const Context& context, const Member& member) {
  const auto& cause = member.result->status.cause;
  auto edit = withoutReservation(*member.node);
  setStandingVerdict(edit, context, member);
  removeTaint(edit, names::kFailedTaint);
  edit.taints.push_back({names::kFailedTaint, cause.reason, kNoSchedule});
  edit.annotations[names::kResultAnnotation] = member.result->meta.uid;
  const Event event{.subject = Event::Subject::Node,
                    .regarding = member.node->meta,
                    .warning = true,
                    .cause = {"Quarantined", fmt::format("{} in campaign {}: {}", cause.reason,
                                                         context.campaign.meta.name, cause.message)}};
  return {.change = std::move(edit), .events = {event}, .urgent = true};
}

bool isQuarantinedFor(const Member& member) {
  return member.node != nullptr && member.node->quarantinedBy == member.result->meta.uid &&
         isQuarantined(*member.node);
}

Action liftQuarantine(const Context& context, const Member& member) {
  const auto& node = *member.node;
  const Cause cause{"TestSuspect",
                    fmt::format("most nodes failed alike in campaign {}, so its taint was lifted",
                                context.campaign.meta.name)};
  EditNode edit{.node = node.meta, .taints = node.taints};
  removeTaint(edit, names::kFailedTaint);
  clearStandingVerdict(edit, node, cause, context.now);
  edit.annotations[names::kResultAnnotation] = std::nullopt;
  return {.change = std::move(edit),
          .events = {{.subject = Event::Subject::Node, .regarding = node.meta, .cause = cause}},
          .urgent = true};
}

std::optional<Action> holdBack(const Node& node, const std::string& campaign) {
  if (node.taint(names::kPendingTaint) != nullptr) return std::nullopt;
  EditNode edit{.node = node.meta, .taints = node.taints};
  addHold(edit, campaign);
  return Action{std::move(edit)};
}

std::string whyReleased(const Node& node) {
  const auto reason = node.note(names::kReleaseAnnotation).value_or("");
  return reason.empty() ? fmt::format("somebody removed the taint {}", names::kFailedTaint)
                        : std::string{reason};
}

std::optional<Action> acknowledgeRelease(const Node& node, Time now) {
  if (standsFailed(node) || !hasVerdict(node, Verdict::Failed)) return std::nullopt;
  const Cause cause{"Released", whyReleased(node)};
  EditNode edit{.node = node.meta, .taints = node.taints};
  clearStandingVerdict(edit, node, cause, now);
  return Action{.change = std::move(edit),
                .events = {{.subject = Event::Subject::Node, .regarding = node.meta, .cause = cause}}};
}

}  // namespace burnin
