#include "operator/export/metrics.hpp"

#include <algorithm>

#include "core/api/names.hpp"
#include "core/api/reasons.hpp"
#include "core/campaign/apply/budget.hpp"
#include "core/campaign/apply/campaign_status.hpp"
#include "core/campaign/model/index.hpp"
#include "core/campaign/model/node_history.hpp"
#include "core/campaign/model/node_state.hpp"
#include "kube/clock.hpp"
#include "operator/export/families.hpp"

namespace burnin::metrics {
namespace {

double secondsOf(Duration duration) { return std::chrono::duration<double>{duration}.count(); }
double secondsOf(Time time) { return secondsOf(time.time_since_epoch()); }

void addStatus(Families& families, std::string_view name, const CampaignStatus& status) {
  for (const auto phase : kPhaseNames) {
    families.campaignPhase.add({name, phase}, phase == nameOf(status.phase) ? 1 : 0);
  }
  int pending = status.summary.total;
  for (const auto verdict : kVerdicts) {
    families.campaignNodes.add({name, nameOf(verdict)}, status.summary[verdict]);
    pending -= status.summary[verdict];
  }
  families.campaignNodes.add({name, "Pending"}, pending);
  families.campaignFindings.add({name}, static_cast<double>(status.findings.size()));
  families.campaignSuspect.add({name}, heldCondition(status, reasons::kTestSuspect) != nullptr ? 1 : 0);
  if (status.started) families.campaignStart.add({name}, secondsOf(*status.started));
  if (status.completed) families.campaignEnd.add({name}, secondsOf(*status.completed));
}

void addActivity(Families& families, std::string_view name, const std::vector<const Result*>& results) {
  std::map<std::string_view, int> testing;
  std::map<std::string_view, int> waiting;
  int runs = 0;
  Duration load{};
  for (const auto* result : results) {
    const auto& status = result->status;
    if (status.current && status.current->started) ++testing[status.current->test];
    if (status.waiting) ++waiting[status.waiting->cause.reason];
    runs += status.runsStarted;
    load += status.timeUnderLoad;
  }
  for (const auto& [test, nodes] : testing) families.campaignTesting.add({name, test}, nodes);
  for (const auto& [reason, nodes] : waiting) families.campaignWaiting.add({name, reason}, nodes);
  families.campaignRuns.add({name}, runs);
  families.campaignLoad.add({name}, secondsOf(load));
}

void addCampaigns(Families& families, const Observed& observed) {
  ListsByKey<Result> byCampaign;
  for (const auto& [name, result] : observed.results) byCampaign.add(result.spec.campaignUid, &result);
  for (const auto& [name, campaign] : observed.campaigns) {
    addStatus(families, name, campaign.status);
    addActivity(families, name, byCampaign[campaign.meta.uid]);
  }
}

/// Campaigns have a node in turn, and not always in the order that they were made. A result's version would
/// tell nothing, since a label raises it.
Time recency(const Result& result) {
  return result.status.lastStart.value_or(result.status.judged.value_or(result.meta.created));
}

/// For each node that still exists, the newest of its results that is `relevant`.
std::map<std::string_view, const Result*> newestResults(const Observed& observed,
                                                        bool (*relevant)(const ResultStatus&)) {
  std::map<std::string_view, const Result*> newest;
  for (const auto& [name, result] : observed.results) {
    const auto* node = findByName(observed.nodes, result.spec.node);
    if (node == nullptr || node->meta.uid != result.spec.nodeUid || !relevant(result.status)) continue;
    auto& best = newest[result.spec.node];
    if (best == nullptr || recency(*best) < recency(result)) best = &result;
  }
  return newest;
}

/// The steps take turns, each with its speeds first.
std::vector<const Measurement*> chooseMeasurements(const std::vector<Measurement>& all, size_t most) {
  std::map<std::pair<std::string_view, int>, int> turns;
  std::multimap<int, const Measurement*> byTurn;
  for (const bool speeds : {true, false}) {
    for (const auto& measurement : all) {
      if (isSpeed(measurement.name) != speeds) continue;
      byTurn.emplace(turns[{measurement.test, measurement.groupSize}]++, &measurement);
    }
  }
  std::vector<const Measurement*> chosen;
  for (const auto& [turn, measurement] : byTurn) {
    if (chosen.size() < most) chosen.push_back(measurement);
  }
  return chosen;
}

void writeMeasurements(Families& families, const Observed& observed, size_t most, const TextSink& out) {
  for (const auto& [node, result] :
       newestResults(observed, [](const ResultStatus& status) { return !status.measurements.empty(); })) {
    const auto all = result->status.measurements.unpack();
    for (const auto* each : chooseMeasurements(all, most)) {
      families.measurement.add({node, result->spec.campaign, each->test, std::to_string(each->groupSize),
                                each->name, unitOf(each->name)},
                               each->value);
    }
    families.measurement.flush(out);
  }
}

std::string_view wordFor(bool value) { return value ? "true" : "false"; }

void addVerdicts(Families& families, const Observed& observed) {
  for (const auto& [node, result] :
       newestResults(observed, [](const ResultStatus& status) { return status.verdict.has_value(); })) {
    const auto& status = result->status;
    families.nodeVerdict.add(
        {node, result->spec.campaign, nameOf(*status.verdict), status.cause.reason, wordFor(status.drill)},
        1);
  }
}

void addWithheld(Families& families, const Observed& observed) {
  for (const auto& [name, node] : observed.nodes) {
    if (awaitsTaint(node)) families.nodeWithheld.add({name, "Budget"}, 1);
  }
  const auto isDecisive = [](const ResultStatus& status) {
    return status.verdict == Verdict::Passed || status.verdict == Verdict::Failed;
  };
  for (const auto& [node, result] : newestResults(observed, isDecisive)) {
    if (result->status.withheld == Withheld::SuspectTest) families.nodeWithheld.add({node, "SuspectTest"}, 1);
  }
}

void addRecord(Families& families, std::string_view node, const NodeRecord& record) {
  if (const auto& failure = record.quarantine) {
    families.nodeStanding.add({node, nameOf(Verdict::Failed), failure->cause.reason, wordFor(failure->drill)},
                              1);
  } else if (record.verdict) {
    families.nodeStanding.add({node, nameOf(*record.verdict), record.cause.reason, wordFor(false)}, 1);
  }
  if (record.doubt && !record.verdict)
    families.nodeInDoubt.add({node, record.doubt->reason}, record.doubt->count);
  families.nodeOffences.add({node}, record.offences);
  if (record.lastTest) families.nodeLastTest.add({node}, secondsOf(*record.lastTest));
}

void addNodes(Families& families, const Observed& observed) {
  for (const auto& [name, node] : observed.nodes) {
    if (const auto* taint = node.taint(names::kFailedTaint))
      families.nodeQuarantined.add({name, taint->value}, 1);
    if (node.taint(names::kTestingTaint) != nullptr) families.nodeReserved.add({name}, 1);
    if (node.taint(names::kPendingTaint) != nullptr) families.nodeHeld.add({name}, 1);
    if (const auto* record = recordOf(observed, node)) addRecord(families, name, *record);
  }
  families.budget.add({}, quarantineBudget(observed));
}

void addSchedules(Families& families, const Observed& observed) {
  for (const auto& [name, schedule] : observed.schedules) {
    const auto& status = schedule.status;
    const auto ready = std::ranges::find(status.conditions, "Ready", &Condition::type);
    if (ready == status.conditions.end()) continue;
    families.scheduleReady.add({name, ready->cause.reason}, ready->status == "True" ? 1 : 0);
    families.scheduleNodes.add({name}, status.nodes);
    families.scheduleGated.add({name}, status.gatedNodes);
    families.scheduleDue.add({name}, status.dueNodes);
    families.scheduleOverdue.add({name}, status.overdueNodes);
  }
}

void addCounts(Family& family, const kube::Tally::Counts& counts) {
  for (const auto& [values, count] : counts) family.add(values, static_cast<double>(count));
}

void addHealth(Families& families, const OperatorHealth& health) {
  families.info.add({BURNIN_VERSION}, 1);
  families.leader.add({}, health.leader ? 1 : 0);
  families.lastDecision.add({}, secondsOf(health.lastDecision));
  addCounts(families.requests, health.requests);
  addCounts(families.lists, health.lists);
  for (const auto& [resource, isBroken] : health.brokenWatches)
    families.watchBroken.add({resource}, isBroken ? 1 : 0);
  addCounts(families.actions, health.actions);
}

void addWebhook(Families& families, const webhook::Health& health) {
  // From zero, so that the first of each shows as an increase.
  auto counts = health.attempts;
  for (const auto* outcome : {"delivered", "failed", "rejected", "dropped", "unqueued"})
    counts.try_emplace({outcome});
  addCounts(families.webhookEvents, counts);
  const auto age = health.oldestQueued == Time{} ? Duration{} : kube::now() - health.oldestQueued;
  families.webhookAge.add({}, secondsOf(age));
}

}  // namespace

void render(const Observed& observed, const OperatorHealth& health, size_t measurementSeries,
            const TextSink& out) {
  Families families;
  const auto flush = [&] {
    for (auto& family : families.all()) family.flush(out);
  };
  addHealth(families, health);
  if (health.leader && health.webhook.configured) addWebhook(families, health.webhook);
  flush();
  // Before the first decision the cache may be half filled, and its counts would be false.
  if (health.lastDecision == Time{}) return;
  for (const auto add : {addCampaigns, addSchedules, addVerdicts, addWithheld, addNodes}) {
    add(families, observed);
    flush();
  }
  writeMeasurements(families, observed, measurementSeries, out);
}

std::string catalog() {
  Families families;
  std::string lines;
  for (const auto& family : families.all()) lines += family.describe();
  return lines;
}

}  // namespace burnin::metrics
