#include "core/campaign/node_marks.hpp"

#include <fmt/core.h>

#include "core/api/names.hpp"

namespace burnin {
namespace {

constexpr const char* kNoSchedule = "NoSchedule";

void removeTaint(EditNode& edit, std::string_view key) {
  std::erase_if(edit.taints, [&](const Taint& taint) { return taint.key == key; });
}

EditNode withoutReservation(const Node& node) {
  EditNode edit{.node = node.meta, .taints = node.taints};
  removeTaint(edit, names::kTestingTaint);
  edit.annotations[names::kReservedByAnnotation] = std::nullopt;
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
  edit.annotations[names::kResultAnnotation] = std::nullopt;
  edit.annotations[names::kDrillAnnotation] = status.drill ? std::optional{"true"} : std::nullopt;
}

void clearStandingVerdict(EditNode& edit, const Node& node, const Cause& cause, Time now) {
  setCondition(edit, node, "Unknown", cause, now);
  edit.labels[names::kVerdictLabel] = std::nullopt;
  edit.annotations[names::kDrillAnnotation] = std::nullopt;
}

}  // namespace

std::string_view claimantOf(const Node& node) {
  const auto* taint = node.taint(names::kTestingTaint);
  return taint != nullptr ? taint->value : node.reservedBy;
}

Claim claimOn(const Node& node, std::string_view campaignUid) {
  const bool tainted = node.taint(names::kTestingTaint) != nullptr;
  if (claimantOf(node) == campaignUid) return tainted ? Claim::Ours : Claim::Revoked;
  return tainted || !node.reservedBy.empty() ? Claim::Theirs : Claim::Free;
}

Action reserve(const Node& node, std::string_view campaignUid) {
  EditNode edit{.node = node.meta, .taints = node.taints};
  edit.taints.push_back({names::kTestingTaint, std::string{campaignUid}, kNoSchedule});
  edit.annotations[names::kReservedByAnnotation] = campaignUid;
  return {std::move(edit)};
}

Action unreserve(const Node& node) { return {withoutReservation(node)}; }

Action handBack(const Context& context, const Member& member) {
  const auto& status = member.result->status;
  auto edit = withoutReservation(*member.node);
  const bool stands = status.verdict == Verdict::Passed ||
                      (status.verdict == Verdict::Failed && status.withheld != Withheld::SuspectTest);
  if (stands && member.node->taint(names::kFailedTaint) == nullptr) setStandingVerdict(edit, context, member);
  if (!stands && status.reopened &&
      member.node->labels.find(names::kVerdictLabel) == nameOf(Verdict::Passed)) {
    clearStandingVerdict(
        edit, *member.node,
        {"Reopened", fmt::format("campaign {} has taken its pass back", context.campaign.meta.name)},
        context.now);
  }
  if (context.spec.nodes.holdUntilPassed && (status.verdict || status.reopened) &&
      !status.reservationRemoved) {
    removeTaint(edit, names::kPendingTaint);
    if (status.verdict != Verdict::Passed) edit.taints.push_back({names::kPendingTaint, "", kNoSchedule});
  }
  return {std::move(edit)};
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
         member.node->taint(names::kFailedTaint) != nullptr;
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

std::optional<Action> holdBack(const Node& node) {
  if (node.taint(names::kPendingTaint) != nullptr) return std::nullopt;
  EditNode edit{.node = node.meta, .taints = node.taints};
  edit.taints.push_back({names::kPendingTaint, "", kNoSchedule});
  return Action{std::move(edit)};
}

std::optional<Action> acknowledgeRelease(const Node& node, Time now) {
  if (node.quarantinedBy.empty() || node.taint(names::kFailedTaint) != nullptr ||
      node.labels.find(names::kVerdictLabel) != nameOf(Verdict::Failed)) {
    return std::nullopt;
  }
  const Cause cause{"Released", fmt::format("somebody removed the taint {}", names::kFailedTaint)};
  EditNode edit{.node = node.meta, .taints = node.taints};
  clearStandingVerdict(edit, node, cause, now);
  return Action{.change = std::move(edit),
                .events = {{.subject = Event::Subject::Node, .regarding = node.meta, .cause = cause}}};
}

}  // namespace burnin
