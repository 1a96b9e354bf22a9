#pragma once

#include "core/campaign/model/actions.hpp"

namespace burnin {

/// How many nodes may be quarantined at once, by all campaigns together.
int quarantineBudget(const Observed& observed);

/// The budget during one decision. Leases do not fence and caches lag, so a node's slot is stored in the
/// ledger, by its version, before the node is tainted.
class Budget {
 public:
  explicit Budget(const Observed& observed) : observed_(observed) {}

  /// Whether `node`, which `campaignUid` has reserved, may be tainted now.
  bool covers(const Node& node, const std::string& campaignUid) const;

  /// Asks for its slot; false if none is left.
  bool claim(const Node& node, const std::string& campaignUid);

  /// The write that stores this decision's claims.
  std::optional<Action> write() const;

 private:
  const Ledger* ledger() const;
  void count();

  const Observed& observed_;
  /// Worked out at the first claim.
  std::optional<int> free_;
  ByName<Slot> slots_;
  bool claimed_ = false;
};

}  // namespace burnin
