#include "core/campaign/apply/guard.hpp"

#include "core/campaign/apply/marks.hpp"
#include "core/campaign/model/eligibility.hpp"

namespace burnin {
namespace {

void guardTaint(const Context& context, CampaignNode& member, bool isSuspect, Budget& budget) {
  const auto& stored = member.result->status;
  // Neither holds for a node that a person has released.
  const bool isOnItsWay = member.claimed() || stored.needsReservation;
  if (isSuspect && stored.withheld != Withheld::SuspectTest && (isOnItsWay || member.isFailedOnlyForThis())) {
    member.edit().withheld = Withheld::SuspectTest;
    member.edit().needsReservation = false;
  } else if (!isSuspect && stored.withheld == Withheld::SuspectTest) {
    member.edit().withheld = Withheld::No;
    member.edit().needsReservation =
        !member.claimed() && !member.isFailedOnlyForThis() && !whyWithdrawn(context, member);
  } else if (stored.needsReservation && (member.claimed() || whyWithdrawn(context, member))) {
    member.edit().needsReservation = false;
  } else if (member.claimed() && isToBeTainted(*member.node, context.spec, member.result->status) &&
             !budget.covers(*member.node, context.campaign.meta.uid) &&
             budget.claim(*member.node, context.campaign.meta.uid, stored) == Budget::Answer::Denied) {
    member.edit().withheld = Withheld::Budget;
  }
  member.urgent = member.urgent || member.edited();
}

}  // namespace

void guardTaints(const Context& context, const CampaignNodes& members, const SuspectTests& suspects,
                 Budget& budget) {
  for (auto* member : members) {
    if (member->result->status.verdict == Verdict::Failed) {
      if (member->status().verdict == Verdict::Failed)
        guardTaint(context, *member, covers(context, suspects, *member->result), budget);
    } else if (member->result->status.needsReservation &&
               (member->claimed() || whyWithdrawn(context, *member))) {
      member->edit().needsReservation = false;
    } else if (member->claimed() && !member->status().retest && standsFailed(*member->node)) {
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
