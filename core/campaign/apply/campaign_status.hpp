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
  /// Why the campaign cannot run at all.
  std::optional<Cause> refusal;
  std::optional<Cause> suspectTest;
  /// Why failed nodes stay reserved instead of being tainted.
  const std::string* ledgerRefusal = nullptr;
  /// Why nothing can be decided about it.
  std::string fault;
};

/// The write that brings a campaign's status up to date with its stored results, if one is needed.
std::optional<Action> updateStatus(const Campaign& campaign, std::span<const Result* const> results,
                                   const CampaignState& state, Time now);

}  // namespace burnin
