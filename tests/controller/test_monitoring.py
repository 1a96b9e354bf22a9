"""The dashboards and alerts, on what a real Prometheus scrapes from real campaigns."""

import json
import re
import subprocess
import time
from collections import Counter

import pytest
import yaml

from support.api import LEASE, NODES, RESULTS, SCHEDULES, SDC, hpl
from support.common import CHART, FAILED, ROOT, TESTING, eventually, run
from support.fleet import CORRUPTS, RUNNING, label_of, node_of, reports, run_groups
from support.hall import inventory
from support.operator import PROGRAM
from support.prometheus import DASHBOARDS, RULES, Prometheus

ALERTS = {rule["alert"]: rule for rule in yaml.safe_load(RULES.read_text())["groups"][0]["rules"]}
CHOSEN = {"campaign": "burn", "test": "hpl", "group_size": "1", "measurement": "gflopsPerNode", "node": "a"}
SPEEDS = {"a": 99, "b": 100, "c": 101}
# These panels have data only for the campaign that `accept_a_delivery` runs.
OF_THE_DELIVERY = {"Missing hardware", "Hosts", "RDMA"}
EXPECTED = {
    "fleet": {
        "Passed": [5],
        "Quarantined": [2],
        "Failed, untainted": [2],
        "In doubt": [1],
        "Reserved": [2],
        "Held": [5],
        "Broken watches": [0],
        "Failed nodes": [1] * 4,
        "Nodes in doubt": [1],
        "Taints withheld": [1, 1],
        "Most failures": [1] * 4,
    },
    "campaign": {
        "With a verdict": [6 / 8],
        "Failed": [3],
        "Shared faults": [0],
        "Suspect test": [0],
        "Nodes that did not pass": [1, 1, 1],
        "Missing hardware": [1],
        "Lowest $measurement first": [-0.01, 0, 0.01, 99, 100, 101],
        "Hosts": [8] * 4 + [224] * 4 + [1600] * 2,
        "RDMA": sorted([7, 9, 46, 48] * 3),
    },
    "node": {"Quarantined": [0], "Taint withheld": [0], "In doubt": [0], "Reserved": [0], "Failures": [0]},
}


@pytest.fixture
def scrape(tmp_path):
    servers = []
    yield lambda *targets: servers.append(Prometheus(tmp_path, targets)) or servers[-1]
    for server in servers:
        server.stop()


def behave(pod):
    node = node_of(pod)
    if node == "slow":
        return RUNNING
    if node not in SPEEDS:
        return CORRUPTS
    return reports("Passed", "Passed", measurements={"gflopsPerNode": SPEEDS[node]})


def accept_a_delivery(api, fleet):
    """Two nodes pass, one has less memory than they have, and one hangs."""
    figures = {
        "health": {"gpusChecked": 8, "cpusUsable": 224},
        "host": {"memoryTestedGib": 1600},
        "rdma": {"adaptersTested": 9, "bandwidthLoopback": 48},
        "link": {"railsTested": 7, "bandwidthSlowestRail": 46},
    }

    def outcome(pod):
        node, test = node_of(pod), label_of(pod, "test")
        if (node, test) == ("hangs", "host"):
            return reports("Inconclusive", "NvmlHung")
        parts = inventory(memory=1007 if node == "small" else 2015) if test == "health" else []
        return reports("Passed", "Passed", measurements=figures[test], inventory=parts)

    names = ["p", "q", "small", "hangs"]
    fleet.add(*names)
    run_groups(fleet, outcome)
    tests = [{"name": kind, kind: {}, "limits": []} for kind in ("health", "host", "rdma")]
    tests.append({"name": "link", "rdma": {}, "groups": {"sizes": [2]}, "limits": []})
    api.start("delivery", nodes={"names": names}, tests=tests)
    api.finish("delivery")


def play_a_busy_day(api, fleet):
    """Three nodes pass, three fail past the budget of two, one runs, one waits, and one is overdue."""
    fleet.add(*SPEEDS, "x", "y", "z", "slow", "busy", labels={"hall": "new"})
    fleet.add("old", labels={"hall": "old"})
    fleet.occupy("busy")
    fleet.occupy("old")
    fleet.behave = behave
    template = {"nodes": {"selector": {"matchLabels": {"hall": "old"}}}, "tests": [SDC]}
    schedule = {"metadata": {"name": "daily"}, "spec": {"every": "1s", "template": template}}
    api.create(SCHEDULES, {"apiVersion": "gpuburnin.io/v1alpha1", "kind": "BurnInSchedule"} | schedule)
    nodes = {"selector": {"matchLabels": {"hall": "new"}}, "holdUntilPassed": True}
    api.start(nodes=nodes, tests=[SDC, hpl(1) | {"limits": []}])


def label_columns(table):
    columns = table["transformations"][-1]["options"]["indexByName"]
    return {name for name in columns if not name.startswith("Value")}


def check_dashboard(prometheus, name):
    dashboard = DASHBOARDS[name]
    variables = {}
    for variable in dashboard["templating"]["list"][1:]:
        assert CHOSEN[variable["name"]] in prometheus.choices(variable, variables)
        variables[variable["name"]] = CHOSEN[variable["name"]]
    values = {}
    for panel in dashboard["panels"]:
        chosen = variables | ({"campaign": "delivery"} if panel["title"] in OF_THE_DELIVERY else {})
        for target in panel["targets"]:
            series = prometheus.panel(target, chosen)
            assert series, f"{name}, {panel['title']}: no data from {target['expr']}"
            for each in series:
                labels = each["metric"].keys()
                assert set(re.findall(r"{{(\w+)}}", target.get("legendFormat", ""))) <= labels
                assert not labels & {"instance", "job"}
                # Grafana joins a table's queries by their labels, and shows each as a column.
                assert panel["type"] != "table" or labels == label_columns(panel), panel["title"]
                if "value" in each:
                    values.setdefault(panel["title"], []).append(float(each["value"][1]))
    for title, expected in EXPECTED[name].items():
        assert sorted(values[title]) == pytest.approx(expected), f"{name}, {title}"


def test_every_panel_has_data_and_the_right_alerts_hold(api, fleet, start_operator, scrape):
    def holding():
        return {name: found for name, rule in ALERTS.items() if (found := prometheus.now(rule["expr"]))}

    def is_up_to_date():
        return (
            len(prometheus.now("gpuburnin_node_standing")) == 9
            and prometheus.now("gpuburnin_schedule_overdue_nodes > 0")
            and prometheus.now('gpuburnin_campaign_nodes{verdict="Pending"} == 2')
            and len(prometheus.now("gpuburnin_node_reserved")) == 2
            and prometheus.now("gpuburnin_campaign_nodes_waiting")
            and prometheus.now("rate(gpuburnin_operator_actions_total[1m])")
        )

    # The standby never takes over from it.
    leader = start_operator(lease_duration="1h").wait_until_working()
    standby = start_operator(lease_duration="1h")
    prometheus = scrape(leader.address, standby.address)
    accept_a_delivery(api, fleet)
    play_a_busy_day(api, fleet)
    eventually(is_up_to_date)

    for name in DASHBOARDS:
        check_dashboard(prometheus, name)
    alerts = holding()
    assert alerts.keys() == {
        "BurnInNodeFailed",
        "BurnInNodeInDoubt",
        "BurnInBudgetSpent",
        "BurnInNodeOverdue",
    }
    corrupt = {("false", node, "DataCorruption") for node in "xyz"}
    assert alerts["BurnInNodeFailed"].keys() == corrupt | {("false", "small", "MissingHardware")}
    run("promtool", "check", "metrics", input=leader.fetch("/metrics").text)
    assert all(series.startswith("gpuburnin_operator_") for series in standby.metrics())

    leader.kill()
    eventually(lambda: "BurnInOperatorDown" in holding())
    assert holding().keys() == alerts.keys() | {"BurnInOperatorDown"}


def test_a_nodes_series_are_few_come_back_and_go_with_it(api, fleet, start_operator):
    def of_nodes(operator):
        return {series: value for series, value in operator.metrics().items() if 'node="' in series}

    first = start_operator()
    fleet.add("a", "b")
    many = {f"gflopsKernel{i}": 1 for i in range(20)}
    last = {
        "a": reports("Failed", "Hot", measurements=many),
        "b": reports("Passed", "Passed", measurements=many),
    }
    fleet.behave = lambda pod: last["b" if label_of(pod, "test") == "sdc" else node_of(pod)]
    api.start(tests=[SDC, SDC | {"name": "again"}], nodes={"selector": {}, "holdUntilPassed": True})
    api.finish()
    before = of_nodes(first)

    for labels in ('node="a"', 'node="b"'):
        assert 24 <= sum(labels in series for series in before) < 30
    tests = Counter(re.findall(r'node="b",campaign="burn",test="(\w+)"', " ".join(before)))
    assert tests == {"sdc": 10, "again": 10}
    assert before['gpuburnin_node_standing{node="a",verdict="Failed",reason="Hot",drill="false"}'] == 1
    assert abs(before['gpuburnin_node_last_test_timestamp_seconds{node="b"}'] - time.time()) < 600

    first.kill()
    api.delete(LEASE)
    second = start_operator().wait_until_working()
    assert of_nodes(second) == before

    api.start("later", nodes={"names": ["b"]})
    api.finish("later")
    for result in api.items(f"{RESULTS}?fieldSelector=spec.campaign=burn"):
        api.patch(f"{RESULTS}/{result['metadata']['name']}", {"metadata": {"labels": {"seen": "yes"}}})
    api.must_kubectl("taint", "node", "a", f"{FAILED}-")
    eventually(lambda: not any('standing{node="a"' in series for series in of_nodes(second)))
    assert not any('node="b",campaign="burn"' in series for series in of_nodes(second))

    api.delete(NODES)
    eventually(lambda: not of_nodes(second))


def test_a_nodes_series_are_of_the_campaign_that_tested_it_last(api, fleet, operator):
    fleet.add("a")
    fleet.on(a=RUNNING)
    api.start()
    eventually(api.running)
    api.edit(suspend=True)
    eventually(lambda: not api.tainted(TESTING))
    fleet.on(a=reports("Passed", "Passed", measurements={"gflops": 1}))
    # Creation times are in whole seconds.
    time.sleep(1)
    api.start("between")
    api.finish("between")
    api.edit(suspend=False)
    api.finish()

    named = re.findall(r'_(verdict|measurement){node="a",campaign="(\w+)"', " ".join(operator.metrics()))
    assert set(named) == {("verdict", "burn"), ("measurement", "burn")}


def test_a_nodes_words_cannot_break_the_page(api, fleet, operator):
    odd = 'x"} 1\n\\ °'
    fleet.add("a", "b")
    fleet.on(a=reports("Failed", odd), b=reports("Passed", "Passed", measurements={odd: 1}))
    api.start(retries=0)
    api.finish()
    page = operator.fetch("/metrics").text

    run("promtool", "check", "metrics", input=page)
    assert re.findall(r'^gpuburnin_node_verdict{node="(.)"', page, re.MULTILINE) == ["a", "b"]


def test_no_node_can_reach_30_series():
    families = [line.split("\t") for line in run(PROGRAM, "--list-metrics").splitlines()]
    single = [name for name, _, labels, _ in families if "node" in labels.split(",") and "node_" in name]
    measurements = yaml.safe_load((CHART / "values.yaml").read_text())["metrics"]["measurementsPerNode"]

    assert len(single) + measurements < 30


def test_queries_name_only_metrics_that_exist():
    known = set(re.findall(r"^\w+", run(PROGRAM, "--list-metrics"), re.MULTILINE))
    pages = [RULES, *CHART.glob("dashboards/*"), *ROOT.glob("docs/runbooks/*"), ROOT / "docs/monitoring.md"]
    used = {name for page in pages for name in re.findall(r"gpuburnin_\w+[a-z]\b", page.read_text())}

    assert used
    assert used - known == set()


@pytest.mark.parametrize("name", DASHBOARDS)
def test_every_query_follows_the_data_source_variable(name):
    dashboard = DASHBOARDS[name]
    targets = [target for panel in dashboard["panels"] for target in panel.get("targets", [])]

    assert {"name": "datasource", "type": "datasource"}.items() <= dashboard["templating"]["list"][0].items()
    assert {target["datasource"]["uid"] for target in targets} == {"${datasource}"}


@pytest.mark.parametrize("name", DASHBOARDS)
def test_the_panels_fill_the_grid_once(name):
    places = [panel["gridPos"] for panel in DASHBOARDS[name]["panels"]]
    cells = [(at["y"] + y, at["x"] + x) for at in places for y in range(at["h"]) for x in range(at["w"])]

    assert sorted(cells) == [divmod(cell, 24) for cell in range(max(y + 1 for y, _ in cells) * 24)]


def test_the_alerts_fire_when_they_should():
    cases = ROOT / "tests/controller/alerts.yaml"
    run("promtool", "check", "rules", RULES)
    run("promtool", "test", "rules", cases)

    checks = [
        check for case in yaml.safe_load(cases.read_text())["tests"] for check in case["alert_rule_test"]
    ]
    assert {(check["alertname"], "exp_alerts" in check) for check in checks} == {
        (alert, fires) for alert in ALERTS for fires in (True, False)
    }
    assert all((ROOT / rule["annotations"]["runbook"]).exists() for rule in ALERTS.values())


def test_the_chart_ships_the_same_dashboards_and_rules():
    settings = "dashboards.enabled=true,alerts.enabled=true,alerts.runbookUrl=https://docs.test/runbooks/"
    text = run("helm", "template", CHART, f"--set={settings},alerts.disabled={{BurnInNodeOverdue}}")
    manifests = {manifest["kind"]: manifest for manifest in yaml.safe_load_all(text) if manifest}
    files = manifests["ConfigMap"]["data"]
    [group] = manifests["PrometheusRule"]["spec"]["groups"]
    links = [rule["annotations"].pop("runbook_url") for rule in group["rules"]]

    assert {name: json.loads(files[f"gpu-burnin-{name}.json"]) for name in DASHBOARDS} == DASHBOARDS
    assert manifests["ConfigMap"]["metadata"]["labels"]["grafana_dashboard"] == "1"
    assert group["rules"] == [rule for name, rule in ALERTS.items() if name != "BurnInNodeOverdue"]
    assert links[0] == "https://docs.test/runbooks/node-failed.md"

    misspelt = ["helm", "template", CHART, "--set=alerts.enabled=true,alerts.disabled={NodeOverdue}"]
    assert "no alert named NodeOverdue" in subprocess.run(misspelt, capture_output=True, text=True).stderr
