#pragma once

#include <prometheus/metric_family.h>

#include <deque>

#include "operator/export/gzip.hpp"

namespace burnin::metrics {

class Family {
 public:
  Family(const std::string& name, std::vector<std::string> labels, const std::string& help);

  /// `values` are those of its labels, in their order.
  void add(std::initializer_list<std::string_view> values, double value);
  void add(const std::vector<std::string>& values, double value);

  /// Writes the series that it has, and forgets them. More may follow, until another family has written.
  void flush(const TextSink& out);

  std::string describe() const;

 private:
  void serialize();

  /// The serializer takes a list. It holds one.
  std::vector<prometheus::MetricFamily> family_;
  std::vector<std::string> labels_;
  std::string text_;
  bool introduced_ = false;
};

/// Every metric. docs/reference/metrics.md is made from these lines.
class Families {
  std::deque<Family> all_;

  Family& declare(const std::string& name, std::vector<std::string> labels, const std::string& help) {
    return all_.emplace_back("gpuburnin_" + name, std::move(labels), help);
  }

 public:
  Families() = default;
  Families(const Families&) = delete;
  Families& operator=(const Families&) = delete;

  std::deque<Family>& all() { return all_; }

  // clang-format off
  Family& campaignPhase = declare("campaign_phase", {"campaign", "phase"},
      "1 for the phase that a campaign is in, 0 for the others.");
  Family& campaignNodes = declare("campaign_nodes", {"campaign", "verdict"},
      "A campaign's nodes by verdict; Pending ones have none yet.");
  Family& campaignTesting = declare("campaign_nodes_testing", {"campaign", "test"},
      "Nodes on which the test is running now.");
  Family& campaignWaiting = declare("campaign_nodes_waiting", {"campaign", "reason"},
      "Nodes that cannot start their next test, by the reason.");
  Family& campaignRuns = declare("campaign_node_runs", {"campaign"},
      "Runs started so far; a group's run counts once for each of its nodes.");
  Family& campaignLoad = declare("campaign_load_seconds", {"campaign"},
      "The time of runs that passed, summed over a campaign's nodes.");
  Family& campaignStart = declare("campaign_start_timestamp_seconds", {"campaign"},
      "When a campaign started.");
  Family& campaignEnd = declare("campaign_completion_timestamp_seconds", {"campaign"},
      "When a campaign ended.");
  Family& campaignFindings = declare("campaign_findings", {"campaign"},
      "A campaign's faults of pairs, groups and domains, up to 20.");
  Family& campaignSuspect = declare("campaign_test_suspect", {"campaign"},
      "1 while one of a campaign's tests is suspect, since most nodes that ran it failed alike.");

  Family& nodeVerdict = declare("node_verdict", {"node", "campaign", "verdict", "reason", "drill"},
      "1, labelled with the verdict of the campaign that tested the node last. It goes with that campaign.");
  Family& nodeStanding = declare("node_standing", {"node", "verdict", "reason", "drill"},
      "1, labelled with the verdict in a node's record. It outlives campaigns, and a release clears a failure.");
  Family& nodeInDoubt = declare("node_in_doubt", {"node", "reason"},
      "How many campaigns in a row a node has ended Inconclusive for its own hangs or slowness.");
  Family& nodeOffences = declare("node_offences", {"node"},
      "How often a node has failed, drills and retests aside.");
  Family& nodeLastTest = declare("node_last_test_timestamp_seconds", {"node"},
      "When a node last passed or failed.");
  Family& nodeQuarantined = declare("node_quarantined", {"node", "reason"},
      "1 for each node with the taint gpuburnin.io/failed.");
  Family& nodeReserved = declare("node_reserved", {"node"},
      "1 for each node with the taint gpuburnin.io/testing.");
  Family& nodeHeld = declare("node_held", {"node"},
      "1 for each node with the taint gpuburnin.io/pending.");
  Family& nodeWithheld = declare("node_taint_withheld", {"node", "guard"},
      "1 for each node whose taint waits for room (the guard Budget), or whose last failure was of a suspect test (SuspectTest).");
  Family& measurement = declare("measurement", {"node", "campaign", "test", "group_size", "measurement", "unit"},
      "A measurement from the campaign that measured the node last.");
  Family& budget = declare("quarantine_budget", {},
      "The most nodes that may be quarantined.");

  Family& scheduleReady = declare("schedule_ready", {"schedule", "reason"},
      "1 if a schedule can start campaigns, and otherwise 0, with the reason of its condition Ready.");
  Family& scheduleNodes = declare("schedule_nodes", {"schedule"},
      "The nodes in service that a schedule covers.");
  Family& scheduleGated = declare("schedule_gated_nodes", {"schedule"},
      "New nodes that wait at a schedule's gate.");
  Family& scheduleDue = declare("schedule_due_nodes", {"schedule"},
      "Nodes that a schedule will test once they are idle.");
  Family& scheduleOverdue = declare("schedule_overdue_nodes", {"schedule"},
      "Nodes that have gone a whole period of a schedule without its verdict.");

  Family& webhookEvents = declare("webhook_attempts_total", {"outcome"},
      "Requests that were delivered or failed, events that were rejected and set aside or dropped for their age, and writes to the outbox that failed (unqueued).");
  Family& webhookAge = declare("webhook_backlog_age_seconds", {},
      "How long the oldest undelivered event has waited; 0 if there is none.");

  Family& info = declare("operator_info", {"version"},
      "1, labelled with the version.");
  Family& leader = declare("operator_leader", {},
      "1 on the replica that holds the lease.");
  Family& lastDecision = declare("operator_last_decision_timestamp_seconds", {},
      "When the leader last looked at every campaign, which it does about once a second.");
  Family& requests = declare("operator_api_requests_total", {"method", "code"},
      "Requests to the API server; the code is error where no reply came.");
  Family& lists = declare("operator_lists_total", {"resource"},
      "Full lists: one at the start, and one whenever a watch fell behind.");
  Family& watchBroken = declare("operator_watch_broken", {"resource"},
      "1 while the lists or watches of a resource fail time after time, so that its changes go unseen.");
  Family& actions = declare("operator_actions_total", {"outcome"},
      "Changes that were done, stale (and so decided again) or failed.");
  // clang-format on
};

}  // namespace burnin::metrics
