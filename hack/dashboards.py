"""Writes the Grafana dashboards in charts/gpu-burnin/dashboards.

Every query aggregates away the labels of the operator's pod, so that a change of leader starts no new line.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path

from generated import ROOT, write_or_check

Json = dict[str, object]

SOURCE = {"type": "prometheus", "uid": "${datasource}"}
GRID_WIDTH = 24
COLOURS = {
    "Passed": "green",
    "Failed": "red",
    "Inconclusive": "orange",
    "Untested": "purple",
    "Pending": "blue",
    "Running": "blue",
    "Suspended": "yellow",
}


@dataclass
class Panel:
    kind: str
    title: str
    description: str
    width: int
    height: int
    targets: list[Json]
    defaults: Json
    options: Json
    overrides: list[Json] = field(default_factory=list)
    transformations: list[Json] = field(default_factory=list)


def override(name: str, **properties: object) -> Json:
    return {
        "matcher": {"id": "byName", "options": name},
        "properties": [{"id": key.replace("_", "."), "value": value} for key, value in properties.items()],
    }


def fixed(colour: str) -> Json:
    return {"mode": "fixed", "fixedColor": colour}


def colours_by_name() -> list[Json]:
    return [override(name, color=fixed(colour)) for name, colour in COLOURS.items()]


def instant(query: str, **more: object) -> Json:
    return {"expr": query, "instant": True, "range": False} | more


def stat_options(text: str) -> Json:
    reduction = {"calcs": ["lastNotNull"], "fields": "", "values": False}
    return {"reduceOptions": reduction, "textMode": text, "colorMode": "value", "graphMode": "none"}


def number(title: str, description: str, query: str, unit: str = "none", alarm: str = "") -> Panel:
    """With `alarm`, it takes that colour from 1 up."""
    steps = [{"color": "text", "value": None}, *([{"color": alarm, "value": 1}] if alarm else [])]
    defaults: Json = {
        "unit": unit,
        "noValue": "–",
        "color": {"mode": "thresholds"},
        "thresholds": {"mode": "absolute", "steps": steps},
    }
    return Panel("stat", title, description, 4, 4, [instant(query)], defaults, stat_options("value"))


def word(title: str, description: str, query: str, label: str) -> Panel:
    """Shows the value of a label."""
    target = instant(query, legendFormat="{{" + label + "}}")
    defaults: Json = {"color": fixed("text"), "noValue": "–"}
    return Panel(
        "stat", title, description, 4, 4, [target], defaults, stat_options("name"), colours_by_name()
    )


def graph(
    title: str, description: str, lines: dict[str, str], stacked: bool = False, unit: str = "none"
) -> Panel:
    """`lines` maps legends to queries."""
    drawing = {
        "lineInterpolation": "stepAfter",
        "showPoints": "never",
        "fillOpacity": 60 if stacked else 0,
        "stacking": {"mode": "normal" if stacked else "none"},
        "axisSoftMin": 0,
    }
    targets: list[Json] = [
        {"expr": query, "legendFormat": legend, "range": True} for legend, query in lines.items()
    ]
    defaults: Json = {"unit": unit, "color": {"mode": "palette-classic"}, "custom": drawing}
    options: Json = {
        "legend": {"displayMode": "list", "placement": "bottom", "showLegend": True},
        "tooltip": {"mode": "multi"},
    }
    return Panel("timeseries", title, description, 12, 8, targets, defaults, options, colours_by_name())


def histogram(title: str, description: str, query: str) -> Panel:
    options: Json = {"combine": True, "legend": {"showLegend": False}}
    defaults: Json = {"color": fixed("blue"), "custom": {"fillOpacity": 80}}
    return Panel("histogram", title, description, 12, 8, [instant(query)], defaults, options)


def link_to(name: str) -> Json:
    url = (
        f"/d/gpu-burnin-{name}?var-{name}=${{__value.text}}&${{datasource:queryparam}}&${{__url_time_range}}"
    )
    return override(name.capitalize(), links=[{"title": f"Open this {name}", "url": url}])


def table(
    title: str, description: str, labels: list[str], values: dict[str, tuple[str, str]], width: int = 12
) -> Panel:
    """`values` maps columns to queries and units. A column named "" only selects the rows."""
    targets = [instant(query, format="table") for query, _ in values.values()]
    # Grafana numbers the value columns only where there are several.
    fields = ["Value"] if len(values) == 1 else [f"Value #{reference(i)}" for i in range(len(values))]
    names = {label: label.replace("_", " ").capitalize() for label in labels} | dict(
        zip(fields, values, strict=True)
    )
    layout = {
        "excludeByName": {"Time": True} | {key: True for key, name in names.items() if not name},
        "indexByName": {key: place for place, key in enumerate(names)},
        "renameByName": {key: name for key, name in names.items() if name},
    }
    verdicts = [{"type": "value", "options": {name: {"color": colour} for name, colour in COLOURS.items()}}]
    overrides = [override(name, unit=unit) for name, (_, unit) in values.items() if name]
    overrides += [link_to(label) for label in labels if label in ("node", "campaign")]
    overrides += [
        override(label.capitalize(), mappings=verdicts, custom_cellOptions={"type": "color-text"})
        for label in labels
        if label in ("verdict", "phase")
    ]
    steps: list[Json] = [{"id": "merge", "options": {}}, {"id": "organize", "options": layout}]
    defaults: Json = {"color": fixed("text"), "noValue": "–", "custom": {"filterable": True}}
    return Panel(
        "table", title, description, width, 8, targets, defaults, {"showHeader": True}, overrides, steps
    )


def reference(index: int) -> str:
    return chr(ord("A") + index)


def choice(name: str, series: str) -> Json:
    return {
        "type": "query",
        "name": name,
        "label": name.replace("_", " ").capitalize(),
        "datasource": SOURCE,
        "query": f"label_values({series}, {name})",
        "refresh": 2,
        "sort": 1,
    }


def laid_out(panels: list[Panel]) -> list[Json]:
    placed: list[Json] = []
    x = y = 0
    for panel in panels:
        placed.append(
            {
                "id": len(placed) + 1,
                "type": panel.kind,
                "title": panel.title,
                "description": panel.description,
                "gridPos": {"x": x, "y": y, "w": panel.width, "h": panel.height},
                "datasource": SOURCE,
                "targets": [
                    {"refId": reference(i), "datasource": SOURCE} | target
                    for i, target in enumerate(panel.targets)
                ],
                "fieldConfig": {"defaults": panel.defaults, "overrides": panel.overrides},
                "options": panel.options,
                "transformations": panel.transformations,
            }
        )
        x = (x + panel.width) % GRID_WIDTH
        y += 0 if x else panel.height
    return placed


def dashboard(name: str, variables: list[Json], panels: list[Panel]) -> tuple[Path, str]:
    source = {"type": "datasource", "name": "datasource", "label": "Data source", "query": "prometheus"}
    others = {"type": "dashboards", "tags": ["gpu-burnin"], "includeVars": True, "keepTime": True}
    head = {
        "uid": f"gpu-burnin-{name}",
        "title": f"GPU burn-in: {name}",
        "tags": ["gpu-burnin"],
        "schemaVersion": 39,
        "refresh": "1m",
        "time": {"from": "now-24h", "to": "now"},
        "links": [others],
        "templating": {"list": [source, *variables]},
    }
    # A line for each panel keeps the files short and their changes readable.
    lines = ",\n".join(f"    {json.dumps(panel)}" for panel in laid_out(panels))
    text = json.dumps(head, indent=2).removesuffix("\n}") + f',\n  "panels": [\n{lines}\n  ]\n}}\n'
    return ROOT / f"charts/gpu-burnin/dashboards/{name}.json", text


def nodes_with(series: str) -> str:
    """Their number, which is 0 only while a leader is there to say so."""
    return f"count(max by (node) ({series})) or 0 * max(gpuburnin_quarantine_budget)"


def against_median(own: str, peers: str) -> str:
    step = "campaign, test, group_size, measurement"
    return f"{own} / on ({step}) group_left () (quantile by ({step}) (0.5, {peers}) > 0) - 1"


def fleet() -> tuple[Path, str]:
    quarantined = nodes_with("gpuburnin_node_quarantined")
    reserved = nodes_with("gpuburnin_node_reserved")
    held = nodes_with("gpuburnin_node_held")
    failed = 'gpuburnin_node_standing{verdict="Failed"}'
    budget = "max(gpuburnin_quarantine_budget)"
    phases = "max by (campaign, phase) (gpuburnin_campaign_phase) == 1"

    def count(verdicts: str) -> tuple[str, str]:
        nodes = f'max by (campaign, verdict) (gpuburnin_campaign_nodes{{verdict=~"{verdicts}"}})'
        return f"({phases}) * on (campaign) group_left () sum by (campaign) ({nodes})", "none"

    def scheduled(name: str) -> tuple[str, str]:
        return f"max by (schedule) (gpuburnin_schedule_{name})", "none"

    panels = [
        number(
            "Passed",
            "Nodes whose standing verdict is Passed.",
            nodes_with('gpuburnin_node_standing{verdict="Passed"}'),
            alarm="green",
        ),
        number("Quarantined", "Nodes with the taint gpuburnin.io/failed.", quarantined, alarm="red"),
        number(
            "Failed, untainted",
            "The budget was spent, or the campaign only reports. Unless held, they take work.",
            nodes_with(f"{failed} unless on (node) gpuburnin_node_quarantined"),
            alarm="orange",
        ),
        number("Reserved", "Nodes that a campaign holds.", reserved),
        number("Held", "Nodes that stay out of service until they pass.", held),
        number(
            "Last decision",
            "How long ago the operator looked at the cluster, as of the last scrape.",
            "time() - max(gpuburnin_operator_last_decision_timestamp_seconds > 0)",
            "s",
        ),
        table(
            "Failed nodes",
            "Each stays here until it is released.",
            ["node", "reason", "drill"],
            {"": (f"max by (node, reason, drill) ({failed})", "")},
        ),
        graph(
            "Nodes out of service",
            "Past the budget, failed nodes are not tainted.",
            {"Quarantined": quarantined, "Reserved": reserved, "Held": held, "Quarantine budget": budget},
        ),
        table(
            "Campaigns",
            "Their nodes by verdict.",
            ["campaign", "phase"],
            {
                "Passed": count("Passed"),
                "Failed": count("Failed"),
                "No proof": count("Inconclusive|Untested"),
                "To go": count("Pending"),
            },
            width=24,
        ),
        table(
            "Schedules",
            "Nodes that wait for their periodic test.",
            ["schedule"],
            {
                "Ready": ("max by (schedule) (gpuburnin_schedule_ready)", "bool_yes_no"),
                "In service": scheduled("nodes"),
                "At the gate": scheduled("gated_nodes"),
                "Due": scheduled("due_nodes"),
                "Overdue": scheduled("overdue_nodes"),
            },
        ),
        table(
            "Most failures",
            "The 20 nodes that have failed most often, drills and retests aside.",
            ["node"],
            {"Failures": ("sort_desc(topk(20, max by (node) (gpuburnin_node_offences) > 0))", "none")},
        ),
        graph(
            "The operator's changes",
            "Stale ones are decided again; failed ones are in its log.",
            {"{{outcome}}": "sum by (outcome) (rate(gpuburnin_operator_actions_total[$__rate_interval]))"},
            unit="ops",
        ),
        graph(
            "Requests to the API server",
            "By status code.",
            {"{{code}}": "sum by (code) (rate(gpuburnin_operator_api_requests_total[$__rate_interval]))"},
            unit="reqps",
        ),
    ]
    return dashboard("fleet", [], panels)


def campaign() -> tuple[Path, str]:
    it = 'campaign="$campaign"'
    nodes = f"max by (verdict) (gpuburnin_campaign_nodes{{{it}}})"
    step = f'{it}, test="$test", group_size="$group_size"'
    chosen = f'gpuburnin_measurement{{{step}, measurement="$measurement"}}'
    each = f"max by (node, campaign, test, group_size, measurement) ({chosen})"
    not_passed = f'gpuburnin_node_verdict{{{it}, verdict!="Passed"}}'
    end = f"(max(gpuburnin_campaign_completion_timestamp_seconds{{{it}}}) or vector(time()))"

    def count(verdict: str) -> str:
        return f'max(gpuburnin_campaign_nodes{{{it}, verdict="{verdict}"}})'

    variables = [
        choice("campaign", "gpuburnin_campaign_phase"),
        choice("test", f"gpuburnin_measurement{{{it}}}"),
        choice("group_size", f'gpuburnin_measurement{{{it}, test="$test"}}'),
        choice("measurement", f"gpuburnin_measurement{{{step}}}"),
    ]
    panels = [
        word(
            "Phase",
            "Where the campaign stands.",
            f"max by (phase) (gpuburnin_campaign_phase{{{it}}}) == 1",
            "phase",
        ),
        number(
            "With a verdict",
            "The share of its nodes.",
            f"1 - {count('Pending')} / (sum({nodes}) > 0)",
            "percentunit",
        ),
        number("Failed", "Nodes.", count("Failed"), alarm="red"),
        number(
            "Shared faults",
            "Of pairs, groups and domains. They are in the campaign's status.findings.",
            f"max(gpuburnin_campaign_findings{{{it}}})",
            alarm="red",
        ),
        number(
            "Elapsed",
            "From its start to its end, or to now.",
            f"{end} - max(gpuburnin_campaign_start_timestamp_seconds{{{it}}})",
            "s",
        ),
        number(
            "Load for each node",
            "The mean time in runs that passed.",
            f"max(gpuburnin_campaign_load_seconds{{{it}}}) / (sum({nodes}) > 0)",
            "s",
        ),
        graph("Verdicts", "Pending nodes have none yet.", {"{{verdict}}": nodes}, stacked=True),
        graph(
            "What the nodes are doing",
            "The test that they run, or why they wait.",
            {
                "{{test}}": f"max by (test) (gpuburnin_campaign_nodes_testing{{{it}}})",
                "waiting: {{reason}}": f"max by (reason) (gpuburnin_campaign_nodes_waiting{{{it}}})",
            },
            stacked=True,
        ),
        table(
            "Nodes that did not pass",
            "A node leaves this list when a later campaign gives it a verdict.",
            ["node", "verdict", "reason", "drill"],
            {"": (f"max by (node, verdict, reason, drill) ({not_passed})", "")},
            width=24,
        ),
        histogram(
            "Nodes by $measurement", "Of the test and group size chosen above.", f"max by (node) ({chosen})"
        ),
        table(
            "Lowest $measurement first",
            "The median is of all the campaign's nodes, whatever their model.",
            ["node"],
            {
                "Figure": (f"sort(max by (node) ({chosen}))", "locale"),
                "Against the median": (f"max by (node) ({against_median(each, each)})", "percentunit"),
            },
        ),
    ]
    return dashboard("campaign", variables, panels)


def node() -> tuple[Path, str]:
    it = 'node="$node"'
    step = "campaign, test, group_size, measurement"
    own = f"max by ({step}, unit) (gpuburnin_measurement{{{it}}})"
    peers = f"max by (node, {step}) (gpuburnin_measurement and on (campaign) gpuburnin_measurement{{{it}}})"
    speeds = f'gpuburnin_measurement{{{it}, unit=~"GFLOPS|GOPS|GB/s|samples/s"}}'
    by_step = "max by (test, group_size, measurement)"
    best = f"max_over_time({speeds}[$__range] @ end()) > 0"
    verdicts = f"max by (campaign, verdict, reason) (gpuburnin_node_verdict{{{it}}})"
    standing = f"gpuburnin_node_standing{{{it}}}"

    def flag(name: str) -> str:
        return f"max(gpuburnin_node_{name}{{{it}}}) or 0 * max(gpuburnin_quarantine_budget)"

    panels = [
        word(
            "Standing verdict",
            "It outlives campaigns. A release clears it.",
            f"max by (verdict) ({standing})",
            "verdict",
        ),
        word("Reason", "Of the standing verdict.", f"max by (reason) ({standing})", "reason"),
        number(
            "Quarantined",
            "Whether it has the taint gpuburnin.io/failed.",
            flag("quarantined"),
            "bool_yes_no",
            "red",
        ),
        number("Reserved", "Whether a campaign holds it.", flag("reserved"), "bool_yes_no"),
        number(
            "Failures", "Drills and retests aside.", f"max(gpuburnin_node_offences{{{it}}})", alarm="orange"
        ),
        number(
            "Last tested",
            "When it last passed or failed.",
            f"1000 * max(gpuburnin_node_last_test_timestamp_seconds{{{it}}})",
            "dateTimeFromNow",
        ),
        graph(
            "Verdicts",
            "Its newest result, for as long as that campaign exists.",
            {"{{campaign}}: {{verdict}}, {{reason}}": verdicts},
            stacked=True,
        ),
        graph(
            "Speeds against their best",
            "Each as a share of its highest in the time range. Widen that to see a node slow down.",
            {"{{test}} on {{group_size}}: {{measurement}}": f"{by_step} ({speeds}) / {by_step} ({best})"},
            unit="percentunit",
        ),
        table(
            "Measurements",
            "The median is of all the campaign's nodes, whatever their model.",
            ["campaign", "test", "group_size", "measurement", "unit"],
            {"Figure": (own, "locale"), "Against the median": (against_median(own, peers), "percentunit")},
            width=24,
        ),
    ]
    return dashboard("node", [choice("node", '{__name__=~"gpuburnin_node_.+"}')], panels)


if __name__ == "__main__":
    write_or_check(__doc__, lambda: dict([fleet(), campaign(), node()]))
