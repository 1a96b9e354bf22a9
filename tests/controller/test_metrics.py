from collections import Counter

from support.api import LEASE, NODES
from support.common import eventually, run
from support.fleet import CORRUPTS, RUNNING

VERDICT = (
    'gpuburnin_node_verdict{node="b",campaign="burn",verdict="Failed",reason="DataCorruption",drill="false"}'
)
EXPECTED = {
    'gpuburnin_campaign_phase{campaign="burn",phase="Failed"}': 1,
    'gpuburnin_campaign_phase{campaign="burn",phase="Running"}': 0,
    'gpuburnin_campaign_nodes{campaign="burn",verdict="Passed"}': 1,
    'gpuburnin_campaign_nodes{campaign="burn",verdict="Pending"}': 0,
    'gpuburnin_node_quarantined{node="b",reason="DataCorruption"}': 1,
    VERDICT: 1,
    'gpuburnin_measurement{node="a",campaign="burn",test="sdc",group_size="1",'
    'measurement="gflopsPerNode",unit="GFLOPS"}': 41.5,
    "gpuburnin_operator_leader": 1,
}


def test_metrics_survive_a_restart_and_go_with_their_node(api, fleet, start_operator):
    fleet.add("a", "b")
    fleet.on(b=CORRUPTS)
    first = start_operator()
    api.start()
    api.finish()
    eventually(lambda: EXPECTED.items() <= first.metrics().items())
    run("promtool", "check", "metrics", input=first.fetch("/metrics").text)

    first.kill()
    api.delete(LEASE)
    second = start_operator().wait_until_working()
    assert EXPECTED.items() <= second.metrics().items()

    api.delete(f"{NODES}/b")
    eventually(lambda: not any('node="b"' in series for series in second.metrics()))


def test_a_verdict_without_a_run_follows_a_later_campaigns_run(api, fleet, operator):
    fleet.add("a", "b")
    fleet.hang()
    api.start("early", concurrency={"maxNodes": 1})
    [waiting] = {"a", "b"} - {*eventually(lambda: api.running("early"))}
    fleet.on(**{node: RUNNING for node in "ab" if node != waiting})
    api.start("late", nodes={"names": [waiting]})
    api.finish("late")
    api.edit("early", stop=True)
    api.finish("early")

    newest = f'gpuburnin_node_verdict{{node="{waiting}",campaign="early",verdict="Untested"'
    eventually(lambda: any(series.startswith(newest) for series in operator.metrics()))


def test_a_large_page_is_the_same_with_gzip_and_without(fleet, start_operator):
    names = [f"node-{number}" for number in range(300)]
    fleet.add(*names, taints=[{"key": "gpuburnin.io/pending", "effect": "NoSchedule"}])
    operator = start_operator().wait_until_working()
    held = {f'gpuburnin_node_held{{node="{name}"}} 1' for name in names}

    for accepted, encoding in {"deflate, gzip": "gzip", "identity": None, "gzip;q=0": None}.items():
        page = operator.fetch("/metrics", **{"Accept-Encoding": accepted})
        assert page.headers.get("Content-Encoding") == encoding
        assert held <= set(page.text.splitlines())
        run("promtool", "check", "metrics", input=page.text)


def test_at_rest_nothing_is_written(api, fleet, operator):
    fleet.add("a", "b")
    fleet.on(b=CORRUPTS)
    api.start()
    api.finish()
    operator.let_it_think()
    writes = operator.writes()
    operator.let_it_think()

    assert operator.writes() == writes
    assert operator.fetch("/healthz").status_code == 200


def test_what_a_passing_node_costs_the_api_server(api, fleet, operator, audit):
    fleet.add("a")
    api.start()
    api.finish()
    eventually(lambda: "Passed" in api.events("burn"))

    done = [write for write in audit.writes() if write["responseStatus"]["code"] < 300]
    writes = Counter(write["objectRef"]["resource"] for write in done)
    # The result is created, and then the run is planned, started and ended. The node is reserved, given its
    # condition and freed. Its record makes ten.
    assert [writes[resource] for resource in ("burninresults", "pods", "nodes", "burninnodes")] == [
        4,
        2,
        3,
        1,
    ]
