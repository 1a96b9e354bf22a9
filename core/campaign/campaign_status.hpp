#pragma once

#include <span>

#include "core/campaign/actions.hpp"

namespace burnin {

struct Progress {
  /// Whether every selected node has its result.
  bool selected = false;
  /// Whether it holds no node and has no workload.
  bool quiet = false;
  /// Why the campaign cannot run at all.
  std::optional<Cause> refusal;
};

/// The write that brings a campaign's status up to date with its stored results, if one is needed.
std::optional<Action> updateStatus(const Campaign& campaign, std::span<const Result* const> results,
                                   const Progress& progress, Time now);

}  // namespace burnin
