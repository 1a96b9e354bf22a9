#include "operator/export/metrics.hpp"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <algorithm>
#include <sstream>

#include "core/api/names.hpp"
#include "core/campaign/budget.hpp"
#include "core/campaign/index.hpp"

namespace burnin::metrics {
namespace {

using prometheus::MetricType;
using SeriesLabels = std::vector<prometheus::ClientMetric::Label>;

class Family {
 public:
  Family(const std::string& name, const std::string& help, MetricType type = MetricType::Gauge)
      : family_{"gpuburnin_" + name, help, type} {}

  Family& add(SeriesLabels labels, double value) {
    auto& series = family_.metric.emplace_back();
    series.label = std::move(labels);
    (family_.type == MetricType::Counter ? series.counter.value : series.gauge.value) = value;
    return *this;
  }

  void writeTo(std::ostream& out) {
    std::vector<prometheus::MetricFamily> families;
    families.push_back(std::move(family_));
    prometheus::TextSerializer{}.Serialize(out, families);
  }

 private:
  prometheus::MetricFamily family_;
};

double secondsOf(Time time) { return std::chrono::duration<double>{time.time_since_epoch()}.count(); }

void writeCampaigns(std::ostream& out, const Observed& observed) {
  Family phases{"campaign_phase", "1 for the phase that a campaign is in, 0 for the others."};
  Family nodes{"campaign_nodes", "A campaign's nodes by verdict; Pending ones have none yet."};
  Family starts{"campaign_start_timestamp_seconds", "When a campaign started."};
  Family ends{"campaign_completion_timestamp_seconds", "When a campaign ended."};
  Family findings{"campaign_findings", "A campaign's faults of pairs, groups and domains, up to 20."};
  Family suspect{"campaign_test_suspect", "1 while most of a campaign's nodes have failed one test alike."};
  for (const auto& [name, campaign] : observed.campaigns) {
    const auto& status = campaign.status;
    for (const auto phase : kPhaseNames) {
      phases.add({{"campaign", name}, {"phase", std::string{phase}}}, phase == nameOf(status.phase) ? 1 : 0);
    }
    int pending = status.summary.total;
    for (const auto verdict : kVerdicts) {
      nodes.add({{"campaign", name}, {"verdict", std::string{nameOf(verdict)}}}, status.summary[verdict]);
      pending -= status.summary[verdict];
    }
    nodes.add({{"campaign", name}, {"verdict", "Pending"}}, pending);
    findings.add({{"campaign", name}}, static_cast<double>(status.findings.size()));
    const auto isSuspect = [](const Condition& condition) {
      return condition.type == "TestSuspect" && condition.status == "True";
    };
    suspect.add({{"campaign", name}}, std::ranges::any_of(status.conditions, isSuspect) ? 1 : 0);
    if (status.started) starts.add({{"campaign", name}}, secondsOf(*status.started));
    if (status.completed) ends.add({{"campaign", name}}, secondsOf(*status.completed));
  }
  for (auto* family : {&phases, &nodes, &starts, &ends, &findings, &suspect}) family->writeTo(out);
}

/// For each node that still exists, the newest of its results that is `relevant`.
std::map<std::string_view, const Result*> newestResults(const Observed& observed,
                                                        bool (*relevant)(const ResultStatus&)) {
  std::map<std::string_view, const Result*> newest;
  for (const auto& [name, result] : observed.results) {
    const auto* node = findByName(observed.nodes, result.spec.node);
    if (node == nullptr || node->meta.uid != result.spec.nodeUid || !relevant(result.status)) continue;
    auto& best = newest[result.spec.node];
    if (best == nullptr || best->meta.version < result.meta.version) best = &result;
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

void writeResults(std::ostream& out, const Observed& observed, size_t measurementSeries) {
  Family verdicts{"node_verdict", "1, labelled with a node's newest verdict."};
  for (const auto& [node, result] :
       newestResults(observed, [](const ResultStatus& status) { return status.verdict.has_value(); })) {
    verdicts.add({{"node", result->spec.node},
                  {"campaign", result->spec.campaign},
                  {"verdict", std::string{nameOf(*result->status.verdict)}},
                  {"reason", result->status.cause.reason},
                  {"drill", result->status.drill ? "true" : "false"}},
                 1);
  }
  verdicts.writeTo(out);

  Family measurements{"measurement", "A measurement from the newest campaign that measured the node."};
  for (const auto& [node, result] :
       newestResults(observed, [](const ResultStatus& status) { return !status.measurements.empty(); })) {
    const auto all = result->status.measurements.unpack();
    for (const auto* measurement : chooseMeasurements(all, measurementSeries)) {
      measurements.add({{"node", result->spec.node},
                        {"campaign", result->spec.campaign},
                        {"test", measurement->test},
                        {"group_size", std::to_string(measurement->groupSize)},
                        {"measurement", measurement->name},
                        {"unit", std::string{unitOf(measurement->name)}}},
                       measurement->value);
    }
  }
  measurements.writeTo(out);
}

void writeTaints(std::ostream& out, const Observed& observed) {
  Family quarantined{"node_quarantined", "1 for each node with the taint gpuburnin.io/failed."};
  Family reserved{"node_reserved", "1 for each node with the taint gpuburnin.io/testing."};
  for (const auto& [name, node] : observed.nodes) {
    if (const auto* taint = node.taint(names::kFailedTaint)) {
      quarantined.add({{"node", name}, {"reason", taint->value}}, 1);
    }
    if (node.taint(names::kTestingTaint) != nullptr) reserved.add({{"node", name}}, 1);
  }
  quarantined.writeTo(out);
  reserved.writeTo(out);
}

void writeBudget(std::ostream& out, const Observed& observed) {
  Family{"quarantine_budget", "The most nodes that may be quarantined."}
      .add({}, quarantineBudget(observed))
      .writeTo(out);
  Family withheld{"node_taint_withheld",
                  "1 for each node whose newest verdict is Failed and that a guard has kept untainted."};
  for (const auto& [node, result] :
       newestResults(observed, [](const ResultStatus& status) { return status.verdict.has_value(); })) {
    const auto guard = kWithheldNames.at(static_cast<size_t>(result->status.withheld));
    if (!guard.empty()) withheld.add({{"node", result->spec.node}, {"guard", std::string{guard}}}, 1);
  }
  withheld.writeTo(out);
}

void writeCounter(std::ostream& out, const std::string& name, const std::string& help,
                  const std::vector<std::string>& labelNames, const kube::Tally::Counts& counts) {
  Family family{name, help, MetricType::Counter};
  for (const auto& [values, count] : counts) {
    SeriesLabels labels;
    for (size_t i = 0; i < labelNames.size(); ++i) labels.push_back({labelNames[i], values.at(i)});
    family.add(std::move(labels), static_cast<double>(count));
  }
  family.writeTo(out);
}

void writeHealth(std::ostream& out, const OperatorHealth& health) {
  Family{"operator_info", "1, labelled with the version."}.add({{"version", BURNIN_VERSION}}, 1).writeTo(out);
  Family{"operator_leader", "1 on the replica that holds the lease."}
      .add({}, health.leader ? 1 : 0)
      .writeTo(out);
  Family{"operator_last_decision_timestamp_seconds", "When the leader last looked at every campaign."}
      .add({}, secondsOf(health.lastDecision))
      .writeTo(out);
  writeCounter(out, "operator_api_requests_total", "Requests to the API server.", {"method", "code"},
               health.requests);
  writeCounter(out, "operator_lists_total",
               "Full lists: one at the start, and one whenever a watch fell behind.", {"resource"},
               health.lists);
  writeCounter(out, "operator_actions_total", "Changes that the operator tried to make.", {"outcome"},
               health.actions);
}

}  // namespace

std::string render(const Observed& observed, const OperatorHealth& health, size_t measurementSeries) {
  std::ostringstream out;
  writeHealth(out, health);
  writeCampaigns(out, observed);
  writeResults(out, observed, measurementSeries);
  writeTaints(out, observed);
  if (health.leader) writeBudget(out, observed);
  return std::move(out).str();
}

}  // namespace burnin::metrics
