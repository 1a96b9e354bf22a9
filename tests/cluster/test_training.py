"""Real PyTorch, on real kubelets."""

import pytest

from support import mpi_operator
from support.api import on_cpus
from support.burnin import call
from support.common import ROOT

PASSED = "Passed/AllTestsPassed"
PATIENCE = 420
NODES = ["node1", "node2", "node3"]
SHORT = {"steps": 40, "fingerprintInterval": 20, "pin": False}


@pytest.fixture(scope="module", autouse=True)
def image(cluster):
    for node in NODES:
        cluster.control("load-on", node, ROOT / "build/images/training-cpu.tar")


def fingerprints(result):
    return result["runs"][0]["fingerprints"]


def assert_named(api, node, device, name="burn"):
    assert api.quarantined() == {node: "DataCorruption"}
    result = api.results(name)[node]
    [finding] = [each for each in result["findings"] if each["reason"] == "DataCorruption"]
    assert (finding["device"], finding["details"]["step"], result["drill"]) == (device, "20", True)
    return finding


def test_alone_nodes_agree_bit_for_bit_and_their_reference_names_a_drilled_rank(api):
    settings = SHORT | {"cpuRanks": 1}
    api.start("clean", nodes=on_cpus("node1", "node2"), tests=[{"name": "train", "training": settings}])

    assert api.finish("clean", PATIENCE)["phase"] == "Passed"
    one, other = map(fingerprints, api.results("clean").values())
    assert (one["key"], one["byStep"]) == (other["key"], other["byStep"])
    assert (list(one["byStep"]), one["agreement"]) == (["20", "40"], "Agreed")
    assert call("reference", "save", "good", "--campaign", "clean", "--kubeconfig", api.kubeconfig)[0] == 0

    api.start(
        nodes=on_cpus("node1", "node3"),
        drill={"node": "node3", "fault": "weight-flip"},
        tests=[{"name": "train", "training": settings | {"cpuRanks": 2, "reference": "good"}}],
    )
    api.finish(timeout=PATIENCE)
    assert api.verdicts() == {"node1": PASSED, "node3": "Failed/DataCorruption"}
    assert "rank 1's weights differ from the reference's" in assert_named(api, "node3", "process1")["message"]
    api.wait_until_clean()


def test_together_a_drilled_rank_is_named_and_its_partners_pass_without_it(api):
    test = {
        "name": "train",
        "training": SHORT | {"mode": "Distributed", "cpuRanks": 1},
        "groups": {"sizes": [2]},
    }
    api.start(nodes=on_cpus(*NODES), launcher="Job", drill={"node": "node2"}, tests=[test])

    api.finish(timeout=PATIENCE)
    assert api.verdicts() == {"node1": PASSED, "node2": "Failed/DataCorruption", "node3": PASSED}
    assert "gradients differ" in assert_named(api, "node2", "process0")["message"]
    api.wait_until_clean()


def test_together_two_pairs_agree_bit_for_bit_under_the_mpi_operator(cluster, api):
    mpi_operator.program()
    cluster.control("mpi-operator", "on")
    test = {
        "name": "train",
        "training": SHORT | {"mode": "Distributed", "cpuRanks": 1},
        "groups": {"sizes": [2]},
    }
    api.start(nodes=on_cpus(*NODES), launcher="MPIJob", tests=[test])

    assert api.finish(timeout=PATIENCE)["phase"] == "Passed"
    ballots = [fingerprints(result) for result in api.results().values()]
    assert len({ballot["group"] for ballot in ballots}) == 2
    assert all(ballot["byStep"] == ballots[0]["byStep"] for ballot in ballots)
    assert {ballot["agreement"] for ballot in ballots} == {"Agreed"}
    api.wait_until_clean()
