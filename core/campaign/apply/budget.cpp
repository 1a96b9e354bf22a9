#include "core/campaign/apply/budget.hpp"

#include <algorithm>

#include "core/api/names.hpp"
#include "core/campaign/model/index.hpp"
#include "core/campaign/model/node_state.hpp"
#include "core/campaign/model/vendors.hpp"

namespace burnin {
namespace {

constexpr int kLeastOfAPercentage = 2;

/// If we see the node as it was before the claim, its taint may already be there.
bool isInUse(const Slot& slot, const Node& node) {
  return isQuarantined(node) || claimantOf(node) == slot.campaignUid || node.meta.version < slot.nodeVersion;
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

const Ledger* Budget::ledger() const { return findByName(observed_.ledgers, names::kLedger); }

bool Budget::covers(const Node& node, const std::string& campaignUid) const {
  const auto* slot = ledger() != nullptr ? findByName(ledger()->slots, node.meta.name) : nullptr;
  return isQuarantined(node) || (slot != nullptr && slot->campaignUid == campaignUid);
}

void Budget::count() {
  free_ = quarantineBudget(observed_);
  for (const auto& [name, node] : observed_.nodes) {
    const auto* slot = ledger() != nullptr ? findByName(ledger()->slots, name) : nullptr;
    const bool hasSlot = slot != nullptr && isInUse(*slot, node);
    if (hasSlot) slots_[name] = *slot;
    if (hasSlot || isQuarantined(node)) --*free_;
  }
}

bool Budget::claim(const Node& node, const std::string& campaignUid) {
  if (!free_) count();
  if (*free_ <= 0) return false;
  --*free_;
  slots_[node.meta.name] = {campaignUid, node.meta.version};
  claimed_ = true;
  return true;
}

std::optional<Action> Budget::write() const {
  if (!claimed_) return std::nullopt;
  return Action{
      .change = SetLedger{ledger() != nullptr ? std::optional{ledger()->meta} : std::nullopt, slots_},
      .urgent = true};
}

}  // namespace burnin
