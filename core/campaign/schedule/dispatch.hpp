#pragma once

#include "core/campaign/run/runs.hpp"
#include "core/campaign/schedule/capacity.hpp"

namespace burnin {

/// Whether a member could be put in a run now, if it were reserved.
bool isIdle(const CampaignNode& member);

/// Hands out a campaign's room in one decision, and begins the runs whose nodes are ready.
class Dispatch {
 public:
  Dispatch(const Context& context, const CampaignNodes& members, Capacity capacity);

  /// Keeps or asks for the member's reservation, if there is room.
  bool hold(CampaignNode& member);

  /// Holds the first `candidates` that fit: at most `most`, and a multiple of `unit`.
  CampaignNodes holdSome(const CampaignNodes& candidates, size_t most, size_t unit);

  /// Holds all of `party` and begins its run when it can; or holds none.
  bool launch(int step, const Party& party);

  bool hasCapacityFor(const CampaignNode& member) const { return capacity_.has(member.node); }
  bool sharesCapacity() const { return capacity_.isShared(); }

 private:
  bool canBegin(const Party& party) const;

  const Context& context_;
  Capacity capacity_;
  std::optional<Time> lastStart_;
  size_t begun_ = 0;
};

}  // namespace burnin
