import json

import pytest

from support.api import LEASE, RESULTS, SDC, hpl
from support.common import TESTING, eventually
from support.fleet import exits, node_of, reports
from support.log_server import LogServer

PASSED = "Passed/AllTestsPassed"
FINDING = {"device": "gpu3", "reason": "DataCorruption", "details": {"place": "row 5", "replay": "again"}}
SUMMARY = {"schema": 1, "verdict": "Failed", "reason": "DataCorruption", "measurements": {"seconds": 1}}
FAILS = exits(1, SUMMARY | {"abridged": True, "findings": [FINDING]})


def whole(devices):
    figures = {f"gflopsKernel{i}": 1e5 / 7 for i in range(35)}
    document = SUMMARY | {
        "findings": [{"device": "gpu0", "reason": "Hot", "severity": "Warn"}, FINDING | {"message": "bit 3"}],
        "devices": [{"name": f"gpu{i}", "uuid": f"GPU-{i}", "measurements": figures} for i in range(devices)],
    }
    return "sdc: working\n" * 500 + json.dumps(document) + "\n"


def computes(*digits):
    steps = [[2**i, digit * 16] for i, digit in enumerate(digits)]
    return reports("Passed", "Passed", fingerprints={"key": "h100", "byStep": steps})


@pytest.fixture
def serve_log(plane):
    servers = []

    def serve(node, text):
        servers.append(LogServer(plane, node, text))
        return servers[-1]

    yield serve
    for server in servers:
        server.close()


def test_the_log_completes_an_abridged_summary(api, fleet, operator, serve_log):
    fleet.add("small", "large", "no-log")
    serve_log("small", whole(8))
    serve_log("large", whole(256))
    fleet.behave = lambda pod: FAILS
    api.start(onSuspectTest="Continue")
    api.finish()

    assert set(api.verdicts().values()) == {"Failed/DataCorruption"}
    results = api.results()
    small = results["small"]
    assert small["findings"][0] == FINDING | {
        "message": "bit 3",
        "severity": "Fail",
        "test": "sdc",
        "groupSize": 1,
    }
    assert [finding["severity"] for finding in small["findings"]] == ["Fail", "Warn"]
    assert small["devices"][0] == {"name": "gpu3", "uuid": "GPU-3"}
    assert sum("device" in entry for entry in small["measurements"]) == 8 * 35
    assert results["large"]["omitted"]["devices"] == 256 - 64
    [large] = api.items(RESULTS + "?fieldSelector=spec.node=large")
    assert 80_000 < len(json.dumps(large, separators=(",", ":"))) < 100_000
    assert results["no-log"]["findings"][0]["details"] == FINDING["details"]
    assert [node for node, result in results.items() if result["runs"][0].get("abridged")] == ["no-log"]
    assert sum(series.startswith('gpuburnin_measurement{node="small"') for series in operator.metrics()) == 1
    assert api.leftovers() == []


def test_a_hanging_kubelet_costs_only_the_details(api, fleet, operator, serve_log):
    fleet.add("a", "b")
    serve_log("a", whole(8)).answering.clear()
    fleet.on(a=FAILS)
    api.start(concurrency={"maxNodes": 1})
    api.finish()

    assert api.verdicts() == {"a": "Failed/DataCorruption", "b": PASSED}
    assert api.results()["a"]["runs"][0]["abridged"]
    log = operator.log()
    assert log.index("Quarantined") < log.index("log not read")


def test_a_restart_reads_the_log_again(api, fleet, start_operator, serve_log):
    fleet.add("a")
    kubelet = serve_log("a", whole(8))
    kubelet.answering.clear()
    fleet.on(a=FAILS)
    first = start_operator()
    api.start()
    assert kubelet.asked.wait(60)
    first.kill()
    api.delete(LEASE)
    kubelet.answering.set()
    start_operator()
    api.finish()

    assert len(api.results()["a"]["devices"]) == 8


def test_in_a_group_each_node_keeps_its_own_warnings_and_ranks(api, fleet, operator):
    fleet.add("a", "b")
    fleet.behave = lambda pod: reports(
        "Passed",
        "Passed",
        findings=[{"device": "gpu0", "reason": "Hot", "severity": "Warn", "message": node_of(pod)}],
        parameters={"rank0": f"nic of-{node_of(pod)}"},
    )
    api.start(tests=[hpl(2)], launcher="Job")
    assert api.finish()["phase"] == "Passed"

    assert {node: [f["message"] for f in r["findings"]] for node, r in api.results().items()} == {
        "a": ["a"],
        "b": ["b"],
    }
    for node, result in api.results().items():
        assert result["runs"][0]["parameters"] == {"rank0": f"nic of-{node}"}


def test_a_node_has_under_30_series_and_every_test_has_some(api, fleet, operator):
    fleet.add("a")
    figures = {f"count{i}": 1 for i in range(31)} | {"gflopsPerNode": 2}
    fleet.on(a=reports("Passed", "Passed", measurements=figures))
    api.start(tests=[SDC, hpl(1)])
    api.finish()

    series = [name for name in operator.metrics() if 'node="a"' in name]
    assert len(series) == 24
    assert sum("gflopsPerNode" in name for name in series) == 2
    assert len(api.results()["a"]["measurements"]) == 64


def test_the_majority_names_a_freed_node_across_a_restart(api, fleet, start_operator):
    fleet.add("a", "b", "c")
    fleet.on(a=computes("1", "e", "f"), b=computes("1", "2"), c=computes("1", "2", "3"))
    training = fleet.occupy("c")
    first = start_operator()
    api.start(concurrency={"maxNodes": 1})
    eventually(lambda: api.waiting("b") == "AwaitingPeers" and list(api.tainted(TESTING)) == ["c"])
    assert api.verdicts()["a"] == "None/None"
    first.kill()
    api.delete(LEASE)
    api.delete(training, gracePeriodSeconds=0)
    start_operator()
    api.finish()

    assert api.verdicts() == {"a": "Failed/DataCorruption", "b": PASSED, "c": PASSED}
    assert api.quarantined() == {"a": "DataCorruption"}
    details = api.results()["a"]["findings"][0]["details"]
    assert (details["step"], details["expected"], details["agreeingNodes"]) == ("2", "2" * 16, "2")
    arguments = next(pod for pod in fleet.pods.values() if node_of(pod) == "a")["spec"]["containers"][0][
        "args"
    ]
    assert details["replay"].split() == ["burnin-worker", *arguments[: arguments.index("--timeout")]]
    assert api.leftovers() == []


def test_one_against_one_taints_nobody(api, fleet, operator):
    fleet.add("a", "b")
    fleet.on(a=computes("1"), b=computes("2"))
    api.start()

    assert api.finish()["phase"] == "Inconclusive"
    assert set(api.verdicts().values()) == {"Inconclusive/NoMajority"}
    assert api.quarantined() == {}
