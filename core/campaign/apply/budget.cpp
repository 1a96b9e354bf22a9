#include "core/campaign/apply/budget.hpp"

#include <algorithm>

#include "core/api/names.hpp"
#include "core/campaign/apply/marks.hpp"
#include "core/campaign/model/index.hpp"
#include "core/campaign/model/node_history.hpp"
#include "core/campaign/model/node_state.hpp"
#include "core/campaign/model/vendors.hpp"

namespace burnin {
namespace {

constexpr int kLeastOfAPercentage = 2;

/// Holds the slot of a node that no campaign has reserved, for as long as that keeps its version.
constexpr const char* kLateTaint = "withheld";

bool isForLateTaint(const Slot& slot, const Node& node) {
  return slot.campaignUid == kLateTaint && slot.nodeVersion == node.meta.version;
}

/// If we see the node as it was before the claim, its taint may already be there.
bool isInUse(const Slot& slot, const Node& node) {
  return isQuarantined(node) || claimantOf(node) == slot.campaignUid || isForLateTaint(slot, node) ||
         node.meta.version < slot.nodeVersion;
}

/// Of the worst that is known against a failed node. A drill has none.
reasons::Class gravityOf(const Observed& observed, const Node& node, std::string_view reason) {
  auto gravest = node.note(names::kDrillAnnotation) ? reasons::Class::None : reasons::about(reason).kind;
  const auto* record = recordOf(observed, node);
  if (record == nullptr || !record->quarantine || record->quarantine->drill) return gravest;
  const auto& failure = *record->quarantine;
  if (failure.needsReplacement) return reasons::Class::WrongAnswer;
  const auto& recorded = failure.graverReason.empty() ? failure.cause.reason : failure.graverReason;
  return std::min(gravest, reasons::about(recorded).kind);
}

}  // namespace

int quarantineBudget(const Observed& observed) {
  const auto& budget = observed.quarantineBudget;
  if (!budget.isPercentage) return budget.amount;
  const auto gpuNodes =
      std::ranges::count_if(observed.nodes, [](const auto& entry) { return hasGpus(entry.second); });
  return std::max(kLeastOfAPercentage,
                  budget.of(static_cast<int>(gpuNodes > 0 ? gpuNodes : std::ssize(observed.nodes))));
}

Budget::Budget(const Observed& observed, const Index& index, Time now) : observed_(observed), now_(now) {
  for (const auto& [name, node] : observed.nodes) {
    if (!awaitsTaint(node)) continue;
    const auto* result = index.failure(failureOn(node));
    if (result == nullptr || result->status.withheld != Withheld::SuspectTest)
      waiting_.emplace(gravityOf(observed, node, *node.note(names::kWithheldAnnotation)), &node);
  }
}

const Ledger* Budget::ledger() const { return findByName(observed_.ledgers, names::kLedger); }

const Slot* Budget::storedSlot(const Node& node) const {
  return ledger() != nullptr ? findByName(ledger()->slots, node.meta.name) : nullptr;
}

bool Budget::covers(const Node& node, const std::string& campaignUid) const {
  const auto* slot = storedSlot(node);
  return isQuarantined(node) || (slot != nullptr && slot->campaignUid == campaignUid);
}

void Budget::count() {
  free_ = quarantineBudget(observed_);
  for (const auto& [name, node] : observed_.nodes) {
    const auto* slot = storedSlot(node);
    const bool hasSlot = slot != nullptr && isInUse(*slot, node);
    if (hasSlot) slots_[name] = *slot;
    if (hasSlot || isQuarantined(node)) --*free_;
    // A taint that a person has set stays, and so does that of a node under test.
    if (!isQuarantined(node) || node.quarantinedBy.empty() || !claimantOf(node).empty() ||
        observed_.refusals.contains(nodeTarget(name))) {
      continue;
    }
    const auto gravity = gravityOf(observed_, node, node.taint(names::kFailedTaint)->value);
    if (gravity == Gravity::Slow || gravity == Gravity::None) displaceable_.emplace(gravity, &node);
  }
}

Budget::Answer Budget::take(const Node& node, const std::string& holder, Gravity gravity) {
  if (!free_) count();
  const bool hasSlot = slots_.contains(node.meta.name);
  if (hasSlot || *free_ > 0) {
    if (!hasSlot) --*free_;
    slots_[node.meta.name] = {holder, node.meta.version};
    claimed_ = true;
    return Answer::Granted;
  }
  // More than one has to go where the budget has shrunk.
  const int needed = 1 - *free_;
  if (gravity > Gravity::Hardware || std::ssize(displaceable_) < needed) return Answer::Denied;
  for (int i = 0; i < needed; ++i) {
    const auto* mildest = displaceable_.extract(std::prev(displaceable_.end())).mapped();
    add(nodeWrites_, markNode(*mildest, {.guard = Grounds::Guard::Displace}, now_));
  }
  free_ = 0;
  return Answer::AfterDisplacing;
}

void Budget::serveWaiting(Gravity downTo) {
  while (!waiting_.empty() && waiting_.begin()->first <= downTo) {
    const auto [gravity, node] = *waiting_.begin();
    waiting_.erase(waiting_.begin());
    const auto* slot = storedSlot(*node);
    if (slot == nullptr || !isInUse(*slot, *node)) {
      if (!slots_.contains(node->meta.name)) take(*node, kLateTaint, gravity);
    } else if (isForLateTaint(*slot, *node)) {
      add(nodeWrites_, markNode(*node, {.guard = Grounds::Guard::LandTaint}, now_));
    }
  }
}

Budget::Answer Budget::claim(const Node& node, const std::string& campaignUid, const ResultStatus& failure) {
  const auto gravity = failure.drill ? Gravity::None : reasons::about(failure.cause.reason).kind;
  std::erase_if(waiting_, [&](const auto& entry) { return entry.second == &node && entry.first >= gravity; });
  serveWaiting(gravity);
  return take(node, campaignUid, gravity);
}

void Budget::serveWithheld(Actions& actions) {
  if (!observed_.leaving) serveWaiting(Gravity::None);
  std::ranges::move(nodeWrites_, std::back_inserter(actions));
  nodeWrites_.clear();
}

std::optional<Action> Budget::write() const {
  if (!claimed_) return std::nullopt;
  return Action{
      .change = SetLedger{ledger() != nullptr ? std::optional{ledger()->meta} : std::nullopt, slots_},
      .urgent = true};
}

}  // namespace burnin
