#include "cli/output/figures.hpp"
#include "cli/status/snapshot.hpp"

namespace burnin::cli {
namespace {

JsonText stateAsJson(const Snapshot& snapshot, const CampaignState& state) {
  const auto& campaign = state.campaign;
  std::vector<JsonText> bad;
  for (const auto& result : campaign.results) {
    const auto& status = result.status;
    if (status.verdict.value_or(Verdict::Passed) == Verdict::Passed) continue;
    bad.push_back(JsonText::object({{"node", result.spec.node},
                                    {"verdict", nameOf(*status.verdict)},
                                    {"reason", status.cause.reason},
                                    {"message", status.cause.message},
                                    {"drill", status.drill},
                                    {"tainted", isTainted(snapshot, result.spec.node)}}));
  }
  const auto activity = [](const auto& entry) {
    return JsonText::object({{"activity", entry.first},
                             {"nodes", JsonText::list(entry.second.nodes)},
                             {"message", entry.second.message}});
  };
  const auto alert = [](const Cause& cause) {
    return JsonText::object({{"reason", cause.reason}, {"message", cause.message}});
  };
  const auto finding = [](const SharedFinding& each) {
    return JsonText::object({{"reason", each.cause.reason},
                             {"message", each.cause.message},
                             {"domain", each.domain},
                             {"nodes", JsonText::list(each.nodes)}});
  };
  const auto& left = state.estimate.left;
  return JsonText::object({{"name", campaign.meta.name},
                           {"phase", nameOf(campaign.status.phase)},
                           {"percent", percentOf(state.estimate)},
                           {"secondsLeft", left ? JsonText{left->count() / 1000} : JsonText{}},
                           {"summary", summaryAsJson(tallyOf(campaign))},
                           {"alerts", JsonText::list(alertsOf(campaign), alert)},
                           {"activities", JsonText::list(state.activities, activity)},
                           {"notPassed", JsonText::list(bad)},
                           {"findings", JsonText::list(campaign.status.findings, finding)}});
}

}  // namespace

JsonText snapshotAsJson(const Snapshot& snapshot) {
  const auto failure = [&](const StoredNode* node) {
    const auto cause = standingCauseOf(*node);
    return JsonText::object({{"node", node->meta.name},
                             {"reason", cause.reason},
                             {"message", cause.message},
                             {"tainted", isTainted(snapshot, node->meta.name)}});
  };
  const auto hold = [](const LeftHold& each) {
    return JsonText::object(
        {{"campaign", each.campaign}, {"nodes", JsonText::list(each.nodes)}, {"command", each.command}});
  };
  return JsonText::object(
      {{"time", formatTime(snapshot.now)},
       {"campaigns",
        JsonText::list(snapshot.campaigns, [&](const auto& state) { return stateAsJson(snapshot, state); })},
       {"leftHolds", JsonText::list(snapshot.leftHolds, hold)},
       {"failedNodes", JsonText::list(snapshot.failedNodes(), failure)}});
}

}  // namespace burnin::cli
