import pytest

from support.api import NODES, PODS, SDC
from support.common import TESTING, eventually
from support.fleet import GPU, PASSES, RUNNING, node_of, reports

PASSED = "Passed/AllTestsPassed"
pytestmark = pytest.mark.usefixtures("operator")


def test_a_busy_node_is_reserved_and_waited_for(api, fleet, operator):
    fleet.add("a")
    job = fleet.occupy("a")
    api.start()
    eventually(lambda: api.waiting("a") == "NodeBusy" and api.tainted(TESTING))
    operator.let_it_think()
    assert api.items(PODS) == []

    api.patch(f"{job}/status", {"status": {"phase": "Succeeded"}})

    assert api.finish()["phase"] == "Passed"


def test_a_node_that_stays_busy_is_untested_and_holds_nobody_up(api, fleet):
    fleet.add("a", "b")
    job = fleet.occupy("a")
    api.start(nodes={"selector": {}, "waitTimeout": "2s"}, concurrency={"maxNodes": 1})

    assert api.finish()["phase"] == "Inconclusive"
    assert api.verdicts() == {"a": "Untested/NodeBusy", "b": PASSED}
    assert "default/train-a" in api.results()["a"]["message"]
    assert "deletionTimestamp" not in api.get(job)["metadata"]
    assert api.leftovers() == []


def test_device_counts_are_judged_against_like_nodes_without_a_pod(api, fleet):
    h100 = {"nvidia.com/gpu.product": "H100"}
    fleet.add("whole1", "whole2", labels=h100)
    fleet.add("short", gpus=7, labels=h100)
    fleet.add("none", gpus=0, labels=h100)
    fleet.add("small", gpus=4, labels={"nvidia.com/gpu.product": "L40S"})
    api.start()
    api.finish()

    assert api.quarantined() == {"short": "MissingDevices"}
    assert api.verdicts()["none"] == "Inconclusive/NoDevices"
    assert "7 of 8" in api.results()["short"]["message"]
    asked = {node_of(p): p["spec"]["containers"][0]["resources"]["limits"][GPU] for p in fleet.pods.values()}
    assert asked == {"whole1": "8", "whole2": "8", "small": "4"}


def test_a_withheld_gpu_fails_its_node_only_if_health_finds_a_fault(api, fleet):
    fleet.add("harmless", "lost", offered=7)
    fleet.on(lost=reports("Failed", "GpuLost"))
    api.start()
    api.finish()

    assert api.verdicts() == {"harmless": "Inconclusive/DevicesWithheld", "lost": "Failed/GpuLost"}
    assert api.quarantined() == {"lost": "GpuLost"}
    assert len(fleet.pods) == 2
    for pod in fleet.pods.values():
        [container] = pod["spec"]["containers"]
        assert container["args"][0] == "health"
        assert container["resources"]["limits"][GPU] == "7"
        assert {"name": "NVIDIA_VISIBLE_DEVICES", "value": "all"} in container["env"]


def test_a_gpu_lost_during_the_last_test_fails_the_node(api, fleet):
    fleet.add("a")
    fleet.hang()
    api.start()
    eventually(lambda: "startTime" in api.results().get("a", {}).get("current", {}))
    fleet.offer("a", 7, gpus=7)
    eventually(lambda: api.node("a")["status"]["allocatable"][GPU] == "7")
    fleet.on()
    api.finish()

    assert api.quarantined() == {"a": "MissingDevices"}


def test_cordoned_and_unready_nodes_are_accounted_for(api, fleet):
    fleet.add("cordoned", unschedulable=True)
    fleet.add("down")
    api.patch(f"{NODES}/down/status", {"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}})
    api.start(nodes={"selector": {}, "waitTimeout": "1s"})
    api.finish()
    api.start("includes", nodes={"names": ["cordoned"], "include": ["Cordoned"]})

    assert api.verdicts() == {"cordoned": "Untested/Cordoned", "down": "Untested/NodeNotReady"}
    assert api.finish("includes")["phase"] == "Passed"
    assert api.node("cordoned")["spec"]["unschedulable"] is True


def test_a_policy_that_refuses_our_taint_is_reported(api, fleet):
    fleet.add("a")
    group = "/apis/admissionregistration.k8s.io/v1"
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["UPDATE"], "resources": ["nodes"]}
    specs = {
        "validatingadmissionpolicies": {
            "matchConstraints": {"resourceRules": [rule]},
            "validations": [{"expression": "false", "message": "nodes are frozen"}],
        },
        "validatingadmissionpolicybindings": {"policyName": "freeze", "validationActions": ["Deny"]},
    }

    def frozen():
        return not api.patch(f"{NODES}/a?dryRun=All", {"spec": {"unschedulable": True}}, tolerate=[422])

    try:
        for kind, spec in specs.items():
            api.create(f"{group}/{kind}", {"metadata": {"name": "freeze"}, "spec": spec})
        eventually(frozen)
        api.start()
        api.finish()
    finally:
        for kind in specs:
            api.delete(f"{group}/{kind}/freeze")
        eventually(lambda: not frozen())

    assert api.verdicts() == {"a": "Untested/ReservationRefused"}
    assert "nodes are frozen" in api.results()["a"]["message"]


def test_no_more_than_max_nodes_are_reserved(api, fleet):
    fleet.add(*"abcdef")
    reserved = []

    def count_reservations(pod):
        reserved.append(len(api.tainted(TESTING)))
        return PASSES

    fleet.behave = count_reservations
    api.start(concurrency={"maxNodes": "34%"}, tests=[SDC, SDC | {"name": "again"}])

    assert api.finish()["summary"]["passed"] == 6
    assert max(reserved) == 2


def test_two_campaigns_take_turns_on_a_node(api, fleet, operator):
    fleet.add("a")
    fleet.hang()
    older = api.start("older")
    api.start("younger")
    eventually(lambda: api.waiting("a", "younger") == "NodeReserved" and fleet.pods)
    operator.let_it_think()
    assert api.tainted(TESTING) == {"a": older["metadata"]["uid"]}
    assert len(api.items(PODS)) == 1

    fleet.on()

    assert [api.finish(name)["phase"] for name in ("older", "younger")] == ["Passed", "Passed"]


def test_nodes_are_fixed_at_the_start(api, fleet):
    fleet.add("a", "b", "c", "d")
    fleet.on(a=RUNNING)
    api.start(nodes={"selector": {}, "exclude": ["b"], "max": 2})
    eventually(lambda: fleet.pods)
    fleet.add("a0")
    fleet.on()
    api.finish()

    assert api.verdicts() == {"a": PASSED, "c": PASSED}
