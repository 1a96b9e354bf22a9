#include "core/campaign/apply/withheld.hpp"

#include "core/campaign/apply/campaign_status.hpp"
#include "core/campaign/model/node_state.hpp"

namespace burnin {

void followWithheldTaints(const Observed& observed, const Index& index, Time now, Actions& actions) {
  std::unordered_map<std::string_view, int> sparedByCampaign;
  for (const auto& [uid, result] : index.failures) {
    const auto stored = result->status.withheld;
    if (stored == Withheld::Budget) ++sparedByCampaign[result->spec.campaignUid];
    const auto* node = findByName(observed.nodes, result->spec.node);
    if (stored == Withheld::SuspectTest || node == nullptr || failureOn(*node) != uid) continue;
    const auto actual = awaitsTaint(*node) ? Withheld::Budget : Withheld::No;
    if (actual == stored || !(isQuarantined(*node) || awaitsTaint(*node))) continue;
    auto status = result->status;
    status.withheld = actual;
    actions.push_back({UpdateResults{{{result->meta, std::move(status)}}}});
  }
  for (const auto& [name, campaign] : observed.campaigns) {
    if (campaign.status.completed && !campaign.meta.deleted)
      add(actions, updateBudgetCondition(campaign, sparedByCampaign[campaign.meta.uid], now));
  }
}

}  // namespace burnin
