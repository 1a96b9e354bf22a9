# A rule file for Prometheus; the chart wraps it in a PrometheusRule. Every rule drops the labels of the
# operator's pod, and those about nodes look back 2 minutes, so that an alert outlasts a change of leader.
groups:
  - name: gpu-burnin
    rules:
      - alert: BurnInNodeFailed
        expr: |-
          max by (node, reason, drill) (last_over_time(gpuburnin_node_standing{verdict="Failed"}[2m]))
          or on (node) max by (node, reason) (last_over_time(gpuburnin_node_quarantined[2m]))
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ if eq $labels.drill "true" }}Drill: {{ end }}Node {{ $labels.node }} failed burn-in with
            {{ $labels.reason }}.
          runbook: docs/runbooks/node-failed.md

      - alert: BurnInNodeInDoubt
        expr: max by (node, reason) (last_over_time(gpuburnin_node_in_doubt[2m]))
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: Node {{ $labels.node }} ends its tests with {{ $labels.reason }}, which like nodes do not.
          runbook: docs/runbooks/node-in-doubt.md

      - alert: BurnInBudgetSpent
        expr: |-
          count(max by (node) (last_over_time(gpuburnin_node_quarantined[2m])))
          >= max(last_over_time(gpuburnin_quarantine_budget[2m]))
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The quarantine budget is spent at {{ $value }} nodes, so the next that fails stays in service."
          runbook: docs/runbooks/budget-spent.md

      - alert: BurnInTestSuspect
        expr: |-
          max by (campaign) (gpuburnin_campaign_test_suspect) == 1
          unless on (campaign) gpuburnin_campaign_completion_timestamp_seconds
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: Most nodes of campaign {{ $labels.campaign }} failed one test alike.
          runbook: docs/runbooks/test-suspect.md

      # Every run has a timeout, so a campaign with a running test is not stuck, however long that takes.
      - alert: BurnInCampaignStuck
        expr: |-
          max by (campaign) (gpuburnin_campaign_phase{phase=~"Pending|Running"}) == 1
          unless on (campaign) gpuburnin_campaign_nodes_testing
          unless on (campaign) changes(gpuburnin_campaign_node_runs[5m]) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Campaign {{ $labels.campaign }} has run no test for an hour.
          runbook: docs/runbooks/campaign-stuck.md

      - alert: BurnInNodeOverdue
        expr: max by (schedule) (last_over_time(gpuburnin_schedule_overdue_nodes[2m])) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Schedule {{ $labels.schedule }} has overdue nodes: {{ $value }}."
          runbook: docs/runbooks/node-overdue.md

      # A standby's timestamp is 0, so this needs a leader that is scraped and still decides.
      - alert: BurnInOperatorDown
        expr: absent(time() - max(gpuburnin_operator_last_decision_timestamp_seconds) < 300)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No gpu-burnin operator is at work, so reserved nodes stay reserved.
          runbook: docs/runbooks/operator-down.md

      - alert: BurnInWatchBroken
        expr: max by (resource) (gpuburnin_operator_watch_broken) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The operator cannot watch {{ $labels.resource }}, so their changes go unseen.
          runbook: docs/runbooks/watch-broken.md

      - alert: BurnInWebhookFailing
        expr: |-
          max(gpuburnin_webhook_backlog_age_seconds) > 900
          or sum(increase(gpuburnin_webhook_attempts_total{outcome="unqueued"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The webhook's events are not reaching their receiver.
          runbook: docs/runbooks/webhook-failing.md

      - alert: BurnInWebhookRejected
        expr: sum(increase(gpuburnin_webhook_attempts_total{outcome="rejected"}[1h])) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The webhook's receiver has rejected events, which were set aside.
          runbook: docs/runbooks/webhook-rejected.md
