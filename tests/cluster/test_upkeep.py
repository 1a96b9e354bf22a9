"""A fleet's life on real kubelets: the gate, a repair, a preempted check, and uninstalling."""

import pytest

from support.api import CAMPAIGNS, NODES, PODS, RECORDS, SCHEDULES, on_cpus
from support.common import PENDING, TESTING, eventually

PATIENCE = 180
LONG_SDC = {"name": "sdc", "sdc": {"duration": "10m", "backend": "cpu"}}


@pytest.fixture(autouse=True)
def no_schedules_left(api):
    yield
    api.delete(SCHEDULES)
    for node in api.tainted(PENDING):
        api.must_kubectl("taint", "node", node, f"{PENDING}-")


def running_test(api):
    pods = api.items(PODS + "?labelSelector=gpuburnin.io/run")
    return next((pod for pod in pods if pod["status"]["phase"] == "Running"), None)


def test_joining_nodes_are_gated_and_a_repaired_one_comes_back(cluster, api):
    api.delete(RECORDS)
    template = {"nodes": {"selector": {}, "resource": "none"}, "drill": {"node": "node4"}}
    api.schedule(gate={"batchWindow": "5s"}, template=template)
    for node in ("node3", "node4"):
        cluster.control("rejoin", node, f"{PENDING}:NoSchedule")

    eventually(lambda: api.quarantined() and api.history("node3"), PATIENCE)
    assert list(api.tainted(PENDING)) == list(api.quarantined()) == ["node4"]
    assert api.history("node1") == []

    api.patch(f"{SCHEDULES}/keep", {"spec": {"template": {"drill": None}}})
    api.finish(api.retest("node4").removeprefix("Started: "), PATIENCE)
    assert api.quarantined() == {}
    eventually(lambda: api.tainted(PENDING) == {}, PATIENCE)


def test_a_real_pod_preempts_an_idle_check(api):
    device = "example.com/idle"
    api.patch(f"{NODES}/node2/status", {"status": {"capacity": {device: "2"}}})
    api.schedule(
        every="24h", template={"nodes": {"names": ["node2"], "resource": device}, "tests": [LONG_SDC]}
    )
    check = eventually(lambda: running_test(api), PATIENCE)
    assert api.tainted(TESTING) == {}

    path = "/api/v1/namespaces/default/pods"
    container = {"name": "job", "image": "localhost/pause:1", "resources": {"limits": {device: "1"}}}
    api.create(path, {"metadata": {"name": "job"}, "spec": {"containers": [container]}})
    eventually(lambda: api.get(f"{path}/job")["status"]["phase"] == "Running", PATIENCE)
    name = check["metadata"]["labels"]["gpuburnin.io/campaign"]
    api.finish(name)
    assert api.verdicts(name) == {"node2": "Untested/Preempted"}
    api.delete(f"{path}/job", gracePeriodSeconds=0)


def test_uninstalling_leaves_no_reservation_pod_or_finalizer(cluster, api):
    api.start(nodes=on_cpus("node1"), tests=[LONG_SDC])
    eventually(lambda: running_test(api), PATIENCE)

    cluster.helm("uninstall", "gpu-burnin", "--wait")
    try:
        assert api.leftovers() == []
        eventually(lambda: api.items(PODS) == [])
        api.delete(f"{CAMPAIGNS}/burn")
        assert api.items(CAMPAIGNS) == []
    finally:
        cluster.install()
