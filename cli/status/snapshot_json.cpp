#include "cli/output/figures.hpp"
#include "cli/output/json.hpp"
#include "cli/status/snapshot.hpp"

namespace burnin::cli {
namespace {

json stateAsJson(const Snapshot& snapshot, const CampaignState& state) {
  const auto& campaign = state.campaign;
  std::vector<json> bad;
  for (const auto& result : campaign.results) {
    const auto& status = result.status;
    if (status.verdict.value_or(Verdict::Passed) == Verdict::Passed) continue;
    bad.push_back(json::object({{"node", result.spec.node},
                                {"verdict", nameOf(*status.verdict)},
                                {"reason", status.cause.reason},
                                {"message", status.cause.message},
                                {"drill", status.drill},
                                {"tainted", isTainted(snapshot, result.spec.node)}}));
  }
  const auto activity = [](const auto& entry) {
    return json::object(
        {{"activity", entry.first}, {"nodes", entry.second.nodes}, {"message", entry.second.message}});
  };
  const auto alert = [](const Cause& cause) {
    return json::object({{"reason", cause.reason}, {"message", cause.message}});
  };
  const auto finding = [](const SharedFinding& each) {
    return json::object({{"reason", each.cause.reason},
                         {"message", each.cause.message},
                         {"domain", each.domain},
                         {"nodes", each.nodes}});
  };
  const auto& left = state.estimate.left;
  return {{"name", campaign.meta.name},
          {"phase", nameOf(campaign.status.phase)},
          {"percent", percentOf(state.estimate)},
          {"secondsLeft", left ? json(left->count() / 1000) : json()},
          {"summary", summaryAsJson(tallyOf(campaign))},
          {"alerts", arrayOf(alertsOf(campaign), alert)},
          {"activities", arrayOf(state.activities, activity)},
          {"notPassed", bad},
          {"findings", arrayOf(campaign.status.findings, finding)}};
}

}  // namespace

json snapshotAsJson(const Snapshot& snapshot) {
  const auto failure = [&](const StoredNode* node) {
    const auto cause = standingCauseOf(*node);
    return json::object({{"node", node->meta.name},
                         {"reason", cause.reason},
                         {"message", cause.message},
                         {"tainted", isTainted(snapshot, node->meta.name)}});
  };
  const auto hold = [](const LeftHold& each) {
    return json::object({{"campaign", each.campaign}, {"nodes", each.nodes}, {"command", each.command}});
  };
  return {{"time", formatTime(snapshot.now)},
          {"campaigns",
           arrayOf(snapshot.campaigns, [&](const auto& state) { return stateAsJson(snapshot, state); })},
          {"leftHolds", arrayOf(snapshot.leftHolds, hold)},
          {"failedNodes", arrayOf(snapshot.failedNodes(), failure)}};
}

}  // namespace burnin::cli
