#pragma once

#include "core/campaign/apply/budget.hpp"
#include "core/campaign/model/campaign_node.hpp"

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
std::optional<SuspectTest> findSuspectTest(const Context& context, const CampaignNodes& members);

/// Notes in each failed member's result whether its taint is withheld, and claims the slots of the others.
void guardTaints(const Context& context, const CampaignNodes& members,
                 const std::optional<SuspectTest>& suspect, Budget& budget);

/// After `guardTaints`: whether nothing stands in the way any more.
bool isReadyForTaint(const Context& context, const CampaignNode& member, const Budget& budget);

}  // namespace burnin
