#pragma once

#include "core/campaign/budget.hpp"
#include "core/campaign/member.hpp"

/// What stands between a failure and its taint.
namespace burnin {

/// A way in which most of a campaign's nodes have failed, which says more about the test than about them.
struct SuspectTest {
  /// Empty for a failure outside any test, such as too few devices.
  std::string test;
  std::string reason;
  int nodes = 0;

  bool covers(const ResultStatus& status) const;
  Cause cause() const;
};

/// Counts only stored verdicts.
std::optional<SuspectTest> findSuspectTest(const Context& context, const Members& members);

/// Whether the member's stored failure is to become a taint.
bool isToBeTainted(const Context& context, const Member& member);

/// Notes in each failed member's result whether its taint is withheld, and claims the slots of the others.
void guardTaints(const Context& context, const Members& members, const std::optional<SuspectTest>& suspect,
                 Budget& budget);

/// After `guardTaints`: whether nothing stands in the way any more.
bool isReadyForTaint(const Context& context, const Member& member, const Budget& budget);

}  // namespace burnin
