#include "core/campaign/apply/guard.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/campaign/apply/marks.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/rules/common_cause.hpp"

namespace burnin {
namespace {

bool counts(const ResultStatus& status) {
  return status.verdict == Verdict::Failed && !status.drill && !status.retest;
}

std::string failedTest(const ResultStatus& status) {
  const auto tally = std::ranges::find_if(status.runs, [&](const StepTally& run) {
    return run.verdict == Verdict::Failed && run.cause.reason == status.cause.reason;
  });
  return tally == status.runs.end() ? "" : tally->test;
}

void guardTaint(const Context& context, CampaignNode& member, const std::optional<SuspectTest>& suspect,
                Budget& budget) {
  const auto& stored = member.result->status;
  const bool isSuspect = suspect && suspect->covers(stored);
  // Neither holds for a node that a person has released.
  const bool isOnItsWay = member.claimed() || stored.needsReservation;
  if (isSuspect && stored.withheld == Withheld::No && (isOnItsWay || member.isQuarantinedForThis())) {
    member.edit().withheld = Withheld::SuspectTest;
    member.edit().needsReservation = false;
  } else if (!isSuspect && stored.withheld == Withheld::SuspectTest) {
    member.edit().withheld = Withheld::No;
    member.edit().needsReservation =
        !member.claimed() && !member.isQuarantinedForThis() && !whyWithdrawn(context, member);
  } else if (stored.needsReservation && (member.claimed() || whyWithdrawn(context, member))) {
    member.edit().needsReservation = false;
  } else if (member.claimed() && isToBeTainted(*member.node, context.spec, member.result->status) &&
             !budget.covers(*member.node, context.campaign.meta.uid) &&
             !budget.claim(*member.node, context.campaign.meta.uid)) {
    member.edit().withheld = Withheld::Budget;
  }
  member.urgent = member.urgent || member.edited();
}

}  // namespace

bool SuspectTest::covers(const ResultStatus& status) const {
  return counts(status) && status.cause.reason == reason && failedTest(status) == test;
}

Cause SuspectTest::cause() const {
  const auto message = fmt::format(
      "{} nodes, most of those selected, failed {}with {}, which points at the test or its settings. "
      "Those failures taint nothing. Mend it in a new campaign, or set spec.onSuspectTest to Continue.",
      nodes, test.empty() ? "" : "test " + test + " ", reason);
  return {reason, message};
}

std::optional<SuspectTest> findSuspectTest(const Context& context, const CampaignNodes& members) {
  if (context.spec.continueIfSuspect || context.spec.retest) return std::nullopt;
  std::map<std::pair<std::string, std::string>, int> alike;
  int total = context.campaign.status.summary.total;
  for (const auto* member : members) {
    const auto& stored = member->result->status;
    if (stored.retest) --total;
    if (counts(stored)) ++alike[{failedTest(stored), stored.cause.reason}];
  }
  for (const auto& [way, nodes] : alike) {
    if (areMostAlike(nodes, total)) return {{way.first, way.second, nodes}};
  }
  return std::nullopt;
}

void guardTaints(const Context& context, const CampaignNodes& members,
                 const std::optional<SuspectTest>& suspect, Budget& budget) {
  for (auto* member : members) {
    if (member->result->status.verdict == Verdict::Failed) {
      guardTaint(context, *member, suspect, budget);
    } else if (member->claimed() && !member->status().retest && isQuarantined(*member->node)) {
      member->edit().retest = true;
    }
  }
}

bool isReadyForTaint(const Context& context, const CampaignNode& member, const Budget& budget) {
  return member.claimed() && !member.result->status.needsReservation &&
         isToBeTainted(*member.node, context.spec, member.result->status) &&
         member.status().withheld == Withheld::No && budget.covers(*member.node, context.campaign.meta.uid);
}

}  // namespace burnin
