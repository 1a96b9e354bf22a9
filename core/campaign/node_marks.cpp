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
  const bool failed = status.verdict == Verdict::Failed;
  const bool quarantined = member.node->taint(names::kFailedTaint) != nullptr;
  // Only a real failure may replace the cause of a quarantine.
  if (failed && context.spec.taintFailures && !(quarantined && status.drill))
    return quarantine(context, member);

  auto edit = withoutReservation(*member.node);
  if (!quarantined && (failed || status.verdict == Verdict::Passed))
    setStandingVerdict(edit, context, member);
  return {std::move(edit)};
}

std::optional<Action> acknowledgeRelease(const Node& node, Time now) {
  if (node.quarantinedBy.empty() || node.taint(names::kFailedTaint) != nullptr ||
      node.labels.find(names::kVerdictLabel) != nameOf(Verdict::Failed)) {
    return std::nullopt;
  }
  const Cause cause{"Released", fmt::format("somebody removed the taint {}", names::kFailedTaint)};
  EditNode edit{.node = node.meta, .taints = node.taints};
  setCondition(edit, node, "Unknown", cause, now);
  edit.labels[names::kVerdictLabel] = std::nullopt;
  edit.annotations[names::kDrillAnnotation] = std::nullopt;
  return Action{.change = std::move(edit),
                .events = {{.subject = Event::Subject::Node, .regarding = node.meta, .cause = cause}}};
}

}  // namespace burnin
