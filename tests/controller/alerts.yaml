# Cases for `promtool test rules`. A sample comes each minute, and `stale` is a series' end.
rule_files: [../../charts/gpu-burnin/alerts/rules.yaml]
evaluation_interval: 1m
tests:
  - name: a failed node is one alert across a change of leader, until it is released
    interval: 1m
    input_series:
      - series: gpuburnin_node_standing{node="a",verdict="Failed",reason="Slow",drill="false",pod="old"}
        values: 1x4 stale
      - series: gpuburnin_node_standing{node="a",verdict="Failed",reason="Slow",drill="false",pod="new"}
        values: _x6 1x4 stale
      - series: gpuburnin_node_quarantined{node="a",reason="Slow",pod="new"}
        values: _x6 1x4 stale
      - series: gpuburnin_node_standing{node="b",verdict="Passed",reason="AllTestsPassed",drill="false"}
        values: 1x20
    alert_rule_test:
      - eval_time: 5m
        alertname: BurnInNodeFailed
        exp_alerts: &slow
          - exp_labels: {severity: warning, node: a, reason: Slow, drill: "false"}
            exp_annotations:
              summary: Node a failed burn-in with Slow.
              runbook: docs/runbooks/node-failed.md
      - {eval_time: 6m, alertname: BurnInNodeFailed, exp_alerts: *slow}
      - {eval_time: 8m, alertname: BurnInNodeFailed, exp_alerts: *slow}
      - {eval_time: 14m, alertname: BurnInNodeFailed}

  - name: a drill says so, and a taint counts without a record
    interval: 1m
    input_series:
      - series: gpuburnin_node_standing{node="a",verdict="Failed",reason="DataCorruption",drill="true"}
        values: 1x5
      - series: gpuburnin_node_quarantined{node="b",reason="Xid"}
        values: 1x5
    alert_rule_test:
      - eval_time: 2m
        alertname: BurnInNodeFailed
        exp_alerts:
          - exp_labels: {severity: warning, node: a, reason: DataCorruption, drill: "true"}
            exp_annotations:
              summary: "Drill: Node a failed burn-in with DataCorruption."
              runbook: docs/runbooks/node-failed.md
          - exp_labels: {severity: warning, node: b, reason: Xid}
            exp_annotations:
              summary: Node b failed burn-in with Xid.
              runbook: docs/runbooks/node-failed.md

  - name: a node in doubt is named until it has a verdict again
    interval: 1m
    input_series:
      - series: gpuburnin_node_in_doubt{node="a",reason="TimedOut",pod="one"}
        values: 1x4 2x4 stale
    alert_rule_test:
      - eval_time: 7m
        alertname: BurnInNodeInDoubt
        exp_alerts:
          - exp_labels: {severity: warning, node: a, reason: TimedOut}
            exp_annotations:
              summary: Node a ends its tests with TimedOut, which like nodes do not.
              runbook: docs/runbooks/node-in-doubt.md
      - {eval_time: 14m, alertname: BurnInNodeInDoubt}

  - name: the budget is spent by its last node, and a node that two pods report counts once
    interval: 1m
    input_series:
      - {series: gpuburnin_quarantine_budget, values: 2x30}
      - {series: 'gpuburnin_node_quarantined{node="a",pod="old"}', values: 1x30}
      - {series: 'gpuburnin_node_quarantined{node="a",pod="new"}', values: 1x30}
      - {series: 'gpuburnin_node_quarantined{node="b"}', values: _x10 1x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: BurnInBudgetSpent}
      - eval_time: 16m
        alertname: BurnInBudgetSpent
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The quarantine budget is spent at 2 nodes, so the next that fails stays in service.
              runbook: docs/runbooks/budget-spent.md

  - name: a test is suspect until its campaign ends
    interval: 1m
    input_series:
      - {series: 'gpuburnin_campaign_test_suspect{campaign="hall"}', values: 0x4 1x20}
      - {series: 'gpuburnin_campaign_completion_timestamp_seconds{campaign="hall"}', values: _x10 600x10}
    alert_rule_test:
      - {eval_time: 4m, alertname: BurnInTestSuspect}
      - eval_time: 7m
        alertname: BurnInTestSuspect
        exp_alerts:
          - exp_labels: {severity: warning, campaign: hall}
            exp_annotations:
              summary: Most nodes of campaign hall failed one test alike.
              runbook: docs/runbooks/test-suspect.md
      - {eval_time: 12m, alertname: BurnInTestSuspect}

  - name: neither a long test, nor runs that end between scrapes, nor a pause is stuck
    interval: 1m
    input_series:
      - {series: 'gpuburnin_campaign_phase{campaign="stuck",phase="Running"}', values: 1x70}
      - {series: 'gpuburnin_campaign_node_runs{campaign="stuck"}', values: 8x70}
      - {series: 'gpuburnin_campaign_phase{campaign="long",phase="Running"}', values: 1x70}
      - {series: 'gpuburnin_campaign_nodes_testing{campaign="long",test="sdc"}', values: 8x70}
      - {series: 'gpuburnin_campaign_phase{campaign="brisk",phase="Running"}', values: 1x70}
      - {series: 'gpuburnin_campaign_node_runs{campaign="brisk"}', values: 0+1x70}
      - {series: 'gpuburnin_campaign_phase{campaign="paused",phase="Running"}', values: 0x70}
      - {series: 'gpuburnin_campaign_phase{campaign="paused",phase="Suspended"}', values: 1x70}
    alert_rule_test:
      - {eval_time: 59m, alertname: BurnInCampaignStuck}
      - eval_time: 65m
        alertname: BurnInCampaignStuck
        exp_alerts:
          - exp_labels: {severity: warning, campaign: stuck}
            exp_annotations:
              summary: Campaign stuck has run no test for an hour.
              runbook: docs/runbooks/campaign-stuck.md

  - name: nodes are overdue for an hour, whatever a restart hides
    interval: 1m
    input_series:
      - {series: 'gpuburnin_schedule_overdue_nodes{schedule="daily"}', values: 3x30 stale 3x40}
      - {series: 'gpuburnin_schedule_overdue_nodes{schedule="weekly"}', values: 0x70}
    alert_rule_test:
      - {eval_time: 59m, alertname: BurnInNodeOverdue}
      - eval_time: 61m
        alertname: BurnInNodeOverdue
        exp_alerts:
          - exp_labels: {severity: warning, schedule: daily}
            exp_annotations:
              summary: "Schedule daily has overdue nodes: 3."
              runbook: docs/runbooks/node-overdue.md

  - name: the operator is down when it stalls or is gone, though a standby answers
    interval: 1m
    input_series:
      - {series: 'gpuburnin_operator_last_decision_timestamp_seconds{pod="standby"}', values: 0x60}
      - series: gpuburnin_operator_last_decision_timestamp_seconds{pod="leader"}
        values: 0+60x19 1140x14 2100+60x9 stale
    alert_rule_test:
      - {eval_time: 19m, alertname: BurnInOperatorDown}
      - eval_time: 31m
        alertname: BurnInOperatorDown
        exp_alerts: &down
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No gpu-burnin operator is at work, so reserved nodes stay reserved.
              runbook: docs/runbooks/operator-down.md
      - {eval_time: 40m, alertname: BurnInOperatorDown}
      - {eval_time: 52m, alertname: BurnInOperatorDown, exp_alerts: *down}

  - name: the webhook fails when events grow old or cannot be queued
    interval: 1m
    input_series:
      - {series: gpuburnin_webhook_backlog_age_seconds, values: 0+60x29 0x40}
      - {series: 'gpuburnin_webhook_attempts_total{outcome="unqueued"}', values: 0x39 1+1x30}
    alert_rule_test:
      - {eval_time: 20m, alertname: BurnInWebhookFailing}
      - eval_time: 28m
        alertname: BurnInWebhookFailing
        exp_alerts: &failing
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The webhook's events are not reaching their receiver.
              runbook: docs/runbooks/webhook-failing.md
      - {eval_time: 35m, alertname: BurnInWebhookFailing}
      - {eval_time: 55m, alertname: BurnInWebhookFailing, exp_alerts: *failing}

  - name: a watch is broken for five minutes, and not for a restart of the API server
    interval: 1m
    input_series:
      - {series: 'gpuburnin_operator_watch_broken{resource="nodes"}', values: 0x4 1x1 0x4 1x10}
    alert_rule_test:
      - {eval_time: 11m, alertname: BurnInWatchBroken}
      - eval_time: 20m
        alertname: BurnInWatchBroken
        exp_alerts:
          - exp_labels: {severity: critical, resource: nodes}
            exp_annotations:
              summary: The operator cannot watch nodes, so their changes go unseen.
              runbook: docs/runbooks/watch-broken.md

  - name: one rejected event is told of for an hour
    interval: 1m
    input_series:
      - {series: 'gpuburnin_webhook_attempts_total{outcome="rejected"}', values: 0x9 1x80}
    alert_rule_test:
      - {eval_time: 9m, alertname: BurnInWebhookRejected}
      - eval_time: 30m
        alertname: BurnInWebhookRejected
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The webhook's receiver has rejected events, which were set aside.
              runbook: docs/runbooks/webhook-rejected.md
      - {eval_time: 80m, alertname: BurnInWebhookRejected}
