"""Writes the Grafana dashboards in charts/gpu-burnin/dashboards."""

from dashboard_panels import Panel, graph, listing, number, page, spread, stack, word
from generated import ROOT, write_or_check

STEP = "campaign, test, group_size, measurement"
# A count is 0 only while a leader is there to say so.
OR_ZERO = " or 0 * max(gpuburnin_quarantine_budget)"
YES_NO = "bool_yes_no"
OF_ALL = "The median is of all the campaign's nodes, whatever their model."


def read(series: str, by: str = "") -> str:
    """Without the labels of the operator's pod, so that a change of leader starts no new line."""
    return f"max by ({by}) (gpuburnin_{series})" if by else f"max(gpuburnin_{series})"


def rate(counter: str, by: str) -> dict[str, str]:
    return {"{{" + by + "}}": f"sum by ({by}) (rate(gpuburnin_{counter}[$__rate_interval]))"}


def rows(title: str, about: str, series: str, labels: str, column: str = "") -> Panel:
    return listing(title, about, labels, {column: read(series, labels)})


def beside_median(title: str, labels: str, own: str, peers: str) -> Panel:
    median = f"quantile by ({STEP}) (0.5, {peers}) > 0"
    ratio = f"max by ({labels}) ({own} / on ({STEP}) group_left () ({median}) - 1)"
    columns = {"Figure": f"sort(max by ({labels}) ({own}))", "Against the median": ratio}
    return listing(title, OF_ALL, labels, columns, figure="locale", against_the_median="percentunit")


def fleet() -> str:
    def nodes(series: str) -> str:
        return f"count({read('node_' + series, 'node')}){OR_ZERO}"

    def with_phase(query: str) -> str:
        return f"({read('campaign_phase', 'campaign, phase')} == 1) * on (campaign) group_left () {query}"

    failed = 'standing{verdict="Failed"}'
    untainted = nodes(f"{failed} unless on (node) gpuburnin_node_quarantined")
    age = f"time() - {read('operator_last_decision_timestamp_seconds > 0')}"
    watches = read("operator_watch_broken", "resource")
    broken = {"{{resource}}": watches}
    out = {name: nodes(name.lower()) for name in ("Quarantined", "Reserved", "Held")}
    budget = {"Quarantine budget": read("quarantine_budget")}
    campaigns = {
        name: with_phase(read(f'campaign_nodes{{verdict="{name}"}}', "campaign"))
        for name in ("Passed", "Failed", "Inconclusive", "Untested", "Pending")
    }
    campaigns["Shared faults"] = with_phase(read("campaign_findings", "campaign"))
    states = {"Ready": "ready", "In service": "nodes", "At the gate": "gated_nodes"}
    states |= {"Due": "due_nodes", "Overdue": "overdue_nodes"}
    schedules = {name: read(f"schedule_{series}", "schedule") for name, series in states.items()}
    offences = {"Failures": f"sort_desc(topk(20, {read('node_offences', 'node')} > 0))"}
    doubt = "They hang, crash or trail their peers, but have not failed yet."
    withheld = "The budget is spent, or the test is suspect."
    panels: list[Panel] = [
        number("Passed", "Nodes whose verdict stands.", nodes('standing{verdict="Passed"}'), alarm="green"),
        number("Quarantined", "Nodes with the taint gpuburnin.io/failed.", out["Quarantined"], alarm="red"),
        number("Failed, untainted", "Unless held, they still take work.", untainted, alarm="orange"),
        number("In doubt", doubt, nodes("in_doubt"), alarm="orange"),
        number("Reserved", "Nodes that a campaign holds.", out["Reserved"]),
        number("Held", "Nodes that stay out of service until they pass.", out["Held"]),
        number("Last decision", "How long ago the operator looked at the cluster.", age, "s"),
        number("Broken watches", "Resources whose changes go unseen.", f"sum({watches})", alarm="red"),
        rows("Failed nodes", "Each stays until it is released.", f"node_{failed}", "node, reason, drill"),
        graph("Nodes out of service", "Past the budget, failed nodes are not tainted.", out | budget),
        rows("Nodes in doubt", doubt, "node_in_doubt", "node, reason", "Campaigns in a row"),
        rows("Taints withheld", withheld, "node_taint_withheld", "node, guard"),
        listing("Campaigns", "Their nodes by verdict.", "campaign, phase", campaigns).span(24),
        listing("Schedules", "Nodes that wait for their periodic test.", "schedule", schedules, ready=YES_NO),
        listing("Most failures", "The top 20, drills and retests aside.", "node", offences),
        graph("Changes made", "Stale ones are retried.", rate("operator_actions_total", "outcome"), "ops"),
        graph("API requests", "By status code.", rate("operator_api_requests_total", "code"), "reqps"),
        stack("Broken watches by resource", "1 while its watch keeps failing.", broken).span(24),
    ]
    return page("fleet", {}, panels)


def campaign() -> str:
    it = 'campaign="$campaign"'

    def own(name: str, by: str = "", also: str = "") -> str:
        return read(f"campaign_{name}{{{it}{also}}}", by)

    def figures(title: str, about: str, columns: dict[str, str]) -> Panel:
        named = {name: f'measurement{{{it}, measurement="{each}"}}' for name, each in columns.items()}
        lowest = {name: f"sort(min by (node) (gpuburnin_{series}))" for name, series in named.items()}
        return listing(title, f"{about} Lowest first.", "node", lowest)

    step = f'{it}, test="$test", group_size="$group_size"'
    chosen = read(f'measurement{{{step}, measurement="$measurement"}}', f"node, {STEP}")
    verdicts = own("nodes", "verdict")
    total = f"(sum({verdicts}) > 0)"
    pending, failed = (own("nodes", also=f', verdict="{name}"') for name in ("Pending", "Failed"))
    elapsed = f"({own('completion_timestamp_seconds')} or vector(time())) - {own('start_timestamp_seconds')}"
    doing = {"{{test}}": own("nodes_testing", "test"), "waiting: {{reason}}": own("nodes_waiting", "reason")}
    not_passed = f'node_verdict{{{it}, verdict!="Passed"}}'
    lacking = f'node_verdict{{{it}, reason=~"MissingHardware|LessHardware|NotAsExpected"}}'
    newest = "A node leaves this list when a later campaign gives it a verdict."
    host = {"Memory tested, GiB": "memoryTestedGib", "Usable CPUs": "cpusUsable", "GPUs": "gpusChecked"}
    rdma = {"Loopback, GB/s": "bandwidthLoopback", "Link, GB/s": "bandwidthSlowestRail"}
    rdma |= {"Adapters": "adaptersTested", "Rails": "railsTested"}
    panels: list[Panel] = [
        word("Phase", "Where the campaign stands.", f"{own('phase', 'phase')} == 1", "phase"),
        number("With a verdict", "The share of its nodes.", f"1 - {pending} / {total}", "percentunit"),
        number("Failed", "Nodes.", failed, alarm="red"),
        number("Shared faults", "Of pairs, groups and domains.", own("findings"), alarm="red"),
        number("Suspect test", "Whether most nodes failed one alike.", own("test_suspect"), YES_NO, "red"),
        number("Runs", "A group's run counts once for each node.", own("node_runs")),
        number("Elapsed", "From its start to its end, or to now.", elapsed, "s"),
        number("Load per node", "Mean time in runs that passed.", f"{own('load_seconds')} / {total}", "s"),
        stack("Verdicts", "Pending nodes have none yet.", {"{{verdict}}": verdicts}),
        stack("What the nodes are doing", "The test that they run, or why they wait.", doing),
        rows("Nodes that did not pass", newest, not_passed, "node, verdict, reason, drill"),
        rows("Missing hardware", "Less than peers have, or than ordered.", lacking, "node, verdict, reason"),
        spread("Nodes by $measurement", "Of the test and size chosen above.", f"max by (node) ({chosen})"),
        beside_median("Lowest $measurement first", "node", chosen, chosen),
        figures("Hosts", "What the tests host and health covered.", host),
        figures("RDMA", "Each node's slowest adapter, and the slowest rail of its last pair.", rdma),
    ]
    scopes = {"test": it, "group_size": f'{it}, test="$test"', "measurement": step}
    choices = {label: f"gpuburnin_measurement{{{scope}}}" for label, scope in scopes.items()}
    return page("campaign", {"campaign": "gpuburnin_campaign_phase"} | choices, panels)


def node() -> str:
    it = '{node="$node"}'

    def own(name: str, by: str = "") -> str:
        return read(f"node_{name}{it}", by)

    def flag(title: str, about: str, name: str, alarm: str = "text") -> Panel:
        return number(title, about, f"clamp_max({own(name)}, 1){OR_ZERO}", YES_NO, alarm)

    labels = f"{STEP}, unit"
    peers = read(f"measurement and on (campaign) gpuburnin_measurement{it}", f"node, {STEP}")
    speeds = 'gpuburnin_measurement{node="$node", unit=~"GFLOPS|GOPS|GB/s|samples/s"}'
    by = "max by (test, group_size, measurement)"
    share = f"{by} ({speeds}) / {by} (max_over_time({speeds}[$__range] @ end()) > 0)"
    shares = {"{{test}} on {{group_size}}: {{measurement}}": share}
    verdicts = {"{{campaign}}: {{verdict}}, {{reason}}": own("verdict", "campaign, verdict, reason")}
    tested = f"1000 * {own('last_test_timestamp_seconds')}"
    panels: list[Panel] = [
        word("Standing verdict", "A release clears it.", own("standing", "verdict"), "verdict"),
        word("Reason", "Of the standing verdict.", own("standing", "reason"), "reason"),
        flag("Quarantined", "Whether it has the taint gpuburnin.io/failed.", "quarantined", "red"),
        flag("Taint withheld", "The budget is spent, or the test is suspect.", "taint_withheld", "orange"),
        flag("In doubt", "It hangs, crashes or trails its peers, but has not failed.", "in_doubt", "orange"),
        flag("Reserved", "Whether a campaign holds it.", "reserved"),
        number("Failures", "Drills and retests aside.", own("offences"), alarm="orange"),
        number("Last tested", "When it last passed or failed.", tested, "dateTimeFromNow"),
        stack("Verdicts", "Its newest result, for as long as that campaign exists.", verdicts),
        graph("Speeds against their best", "The best is that of the time range.", shares, "percentunit"),
        beside_median("Measurements", labels, read(f"measurement{it}", labels), peers).span(24),
    ]
    return page("node", {"node": '{__name__=~"gpuburnin_node_.+"}'}, panels)


if __name__ == "__main__":
    folder = ROOT / "charts/gpu-burnin/dashboards"
    write_or_check(__doc__, lambda: {folder / f"{of.__name__}.json": of() for of in (fleet, campaign, node)})
