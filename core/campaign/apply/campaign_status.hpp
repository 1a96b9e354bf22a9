#pragma once

#include <span>

#include "core/campaign/model/actions.hpp"

namespace burnin {

struct CampaignState {
  /// Whether every selected node has its result.
  bool selected = false;
  /// Whether it holds no node, has no workload, and has nothing to store.
  bool quiet = false;
  bool paused = false;
  /// Whether results are still being changed for new limits.
  bool isMending = false;
  /// Why the campaign cannot run at all.
  std::optional<Cause> refusal;
  std::optional<Cause> suspectTest;
  /// Why failed nodes stay reserved instead of being tainted.
  const std::string* ledgerRefusal = nullptr;
  /// Why nothing can be decided about it.
  std::string fault;
  /// Set at the start.
  std::optional<WarningCount> leftOut;
  std::set<std::string> failureDomains;
};

/// The write that brings a campaign's status up to date with its stored results, if one is needed.
std::optional<Action> updateStatus(const Campaign& campaign, std::span<const Result* const> results,
                                   const CampaignState& state, Time now);

/// The same for a finished campaign, of which `spared` results now wait for room in the budget.
std::optional<Action> updateBudgetCondition(const Campaign& campaign, int spared, Time now);

/// Null unless it is True.
const Condition* heldCondition(const CampaignStatus& status, std::string_view type);

}  // namespace burnin
