#pragma once

#include "core/api/reasons.hpp"
#include "core/campaign/model/actions.hpp"
#include "core/campaign/model/index.hpp"

namespace burnin {

/// How many nodes may be quarantined at once, by all campaigns together.
int quarantineBudget(const Observed& observed);

/// The budget during one decision. Leases do not fence and caches lag, so a node's slot is stored in the
/// ledger, by its version, before the node is tainted.
///
/// Room goes to the gravest failure first. A wrong answer or a hardware fault takes the place of a node that
/// is merely slow, whose taint then waits for room.
class Budget {
 public:
  enum class Answer { Granted, AfterDisplacing, Denied };

  Budget(const Observed& observed, const Index& index, Time now);

  /// Whether `node`, which `campaignUid` has reserved, may be tainted now.
  bool covers(const Node& node, const std::string& campaignUid) const;

  /// Asks for the slot of a reserved node that has failed.
  Answer claim(const Node& node, const std::string& campaignUid, const ResultStatus& failure);

  /// After all claims: gives what is left to the taints that wait, and makes the writes for those and for
  /// displaced nodes.
  void serveWithheld(Actions& actions);

  /// The write that stores this decision's claims.
  std::optional<Action> write() const;

 private:
  using Gravity = reasons::Class;
  using Queue = std::multimap<Gravity, const Node*>;

  const Ledger* ledger() const;
  const Slot* storedSlot(const Node& node) const;
  void count();
  void serveWaiting(Gravity downTo);
  Answer take(const Node& node, const std::string& holder, Gravity gravity);

  const Observed& observed_;
  Time now_;
  /// The nodes whose taints wait, and those that could give theirs up.
  Queue waiting_;
  Queue displaceable_;
  /// Worked out at the first claim.
  std::optional<int> free_;
  ByName<Slot> slots_;
  bool claimed_ = false;
  Actions nodeWrites_;
};

}  // namespace burnin
