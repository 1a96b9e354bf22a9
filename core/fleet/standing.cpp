#include "core/fleet/standing.hpp"

#include <algorithm>

#include "core/api/cron.hpp"
#include "core/api/names.hpp"
#include "core/api/reasons.hpp"
#include "core/campaign/model/device_counts.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/node_history.hpp"
#include "core/campaign/model/node_state.hpp"

namespace burnin {
namespace {

/// In one large fleet, 18% of hardware repairs were followed by another fault within a week.
constexpr std::chrono::days kProbation{7};
constexpr std::chrono::days kBetweenChecksOnProbation{1};

bool differs(const std::string& before, const std::string& after) {
  return !before.empty() && !after.empty() && before != after;
}

}  // namespace

bool isChosen(const ScheduleSpec& spec, const Node& node) {
  const auto& choice = spec.campaign.nodes;
  const auto& name = node.meta.name;
  return !choice.exclude.contains(name) &&
         (choice.selector ? matches(*choice.selector, node.labels) : choice.names.contains(name));
}

bool isAtGate(const ScheduleSpec& spec, const Node& node) {
  if (!spec.gate || node.taint(spec.gate->taintKey) == nullptr) return false;
  const bool isHeld = spec.gate->taintKey == names::kPendingTaint && node.note(names::kHeldByAnnotation);
  return !isHeld && !standsFailed(node) && isChosen(spec, node);
}

bool isInService(const ScheduleSpec& spec, const Node& node, const NodeRecord* record) {
  const auto& choice = spec.campaign.nodes;
  return isChosen(spec, node) && (!choice.selector || isSelected(choice, node, record)) &&
         node.taint(names::kPendingTaint) == nullptr &&
         !(spec.gate && node.taint(spec.gate->taintKey) != nullptr) && !isQuarantined(node);
}

bool isTestable(const ScheduleSpec& spec, const Node& node) {
  const auto& choice = spec.campaign.nodes;
  return node.ready && (choice.resource.empty() || node.count(choice.resource).allocatable > 0) &&
         !whyOffLimits(choice, node);
}

Calendar::Calendar(const FleetView& view, const Schedule& schedule)
    : view_(view), schedule_(schedule), spec_(*schedule.spec) {
  if (!spec_.cron) return;
  const auto lastUpTo = [&](Time time) {
    const auto last = spec_.cron->lastUpTo(time);
    return last >= schedule.meta.created ? std::optional{last} : std::nullopt;
  };
  last_ = lastUpTo(view.now);
  if (last_) beforeLast_ = lastUpTo(*last_ - Duration{1});
}

const Check& Calendar::checkOf(const Node& node) const {
  static const Check kNever;
  const auto* record = recordOf(view_.observed, node);
  if (record == nullptr) return kNever;
  const auto found = std::ranges::find(record->checks, schedule_.meta.name, &Check::schedule);
  return found == record->checks.end() ? kNever : *found;
}

bool Calendar::hasChanged(const Node& node, Time since) const {
  const auto* record = recordOf(view_.observed, node);
  if (record == nullptr) return false;
  // Another campaign may have been the first to meet the change.
  const auto& machine = record->machine;
  return (spec_.onReboot && (differs(machine.bootId, node.bootId) || machine.rebooted > since)) ||
         (spec_.onDriverChange &&
          (differs(machine.driver, driverOf(node)) || machine.driverChanged > since)) ||
         (spec_.onDeviceChange && machine.devicesChanged > since);
}

bool Calendar::isDueOnProbation(const Node& node) const {
  const auto* record = recordOf(view_.observed, node);
  if (record == nullptr || !record->repaired || view_.now > *record->repaired + kProbation ||
      !(spec_.every || spec_.cron))
    return false;
  const auto pause = std::min<Duration>(kBetweenChecksOnProbation, spec_.every.value_or(kProbation) / 4);
  return view_.now >= std::max(checkOf(node).tested, record->repaired).value_or(Time{}) + pause;
}

std::optional<Time> Calendar::doubtedAt(const Node& node) const {
  const auto* record = recordOf(view_.observed, node);
  const auto& check = checkOf(node);
  if (record == nullptr || !record->doubt || check.setback.empty() || check.tested >= check.attempted)
    return std::nullopt;
  const auto& reason = record->doubt->reason;
  const bool needsWitness =
      reason == reasons::kSlowUnconfirmed || reasons::about(reason).kind == reasons::Class::Hang;
  return needsWitness ? check.attempted : std::nullopt;
}

bool Calendar::isDue(const Node& node) const {
  const auto& tested = checkOf(node).tested;
  const auto now = view_.now;
  // The last quarter is for finding the node idle.
  if (spec_.every && (!tested || now >= *tested + *spec_.every * 3 / 4)) return true;
  if (isDueOnProbation(node)) return true;
  const bool isOpen = last_ && (!spec_.startWindow || now < *last_ + *spec_.startWindow);
  if (isOpen && tested < last_ && node.meta.created <= *last_) return true;
  return spec_.hasTriggers() && hasChanged(node, std::max(tested.value_or(Time{}), schedule_.meta.created));
}

bool Calendar::isOverdue(const Node& node) const {
  const auto since =
      std::max({checkOf(node).tested.value_or(Time{}), schedule_.meta.created, node.meta.created});
  return (spec_.every && view_.now > since + *spec_.every) || (beforeLast_ && since < *beforeLast_);
}

bool Calendar::needsInventory(const Node& node) const {
  const auto* record = spec_.onDeviceChange ? recordOf(view_.observed, node) : nullptr;
  return record != nullptr && (!record->machine.inspected || differs(record->machine.bootId, node.bootId));
}

bool Calendar::isResting(const Node& node) const {
  const auto& check = checkOf(node);
  return !check.setback.empty() && check.attempted && view_.now < *check.attempted + spec_.retryAfter;
}

}  // namespace burnin
