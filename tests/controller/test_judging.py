"""Verdicts that take more than one run, and so rest on what the results store."""

from support.api import NODES, SDC, condition, hpl
from support.common import eventually
from support.fleet import PASSES, RUNNING, exits, label_of, node_of, reports

PASSED = "Passed/AllTestsPassed"
HOT = {"device": "gpu3", "reason": "Hot", "severity": "Warn", "message": "91 C"}


def test_a_slow_node_is_run_again_and_tainted_with_a_sentence(api, fleet, operator):
    fleet.add(*"abcde")
    fleet.on(c=reports("Passed", "Passed", measurements={"gflopsPerNode": 33.2}, findings=[HOT]))
    api.start(tests=[hpl(1)])
    status = api.finish()

    assert api.verdicts() == dict.fromkeys("abde", PASSED) | {"c": "Failed/Slow"}
    assert api.quarantined() == {"c": "Slow"}
    assert sorted(fleet.runs()) == [["a"], ["b"], *[["c"]] * 4, ["d"], ["e"]]
    slow = api.results()["c"]
    assert slow["runs"][0]["samples"] == [{"measurement": "gflopsPerNode", "values": [33.2] * 4}]
    sentence = "test hpl: gflopsPerNode 20.0% below the median of 4 peers in 4 of 4 runs; gpu3: 91 C"
    assert slow["message"] == sentence
    assert "test hpl: it is slower than its limit" in condition(api.node("c"), "BurnInPassed")["message"]
    assert status["warnings"] == [{"reason": "Hot", "message": "c: gpu3: 91 C", "nodeCount": 1}]


def test_a_profile_is_stored_as_it_was_expanded(api, fleet, operator):
    fleet.add("a")
    api.start(profile="quick", tests=None)
    status = api.finish()

    assert status["phase"] == "Passed"
    planned = [t["name"] for t in status["expandedProfile"]["tests"] for _ in range(t.get("iterations", 1))]
    # The node is in no NVLink domain.
    planned.remove("nvlink")
    assert [label_of(pod, "test") for pod in fleet.pods.values()] == planned


def test_laps_are_repeated_and_a_lost_run_is_retried(api, fleet, operator):
    fleet.add("a", labels={"rack": "r1"})
    fleet.behave = lambda pod: exits(137, "") if len(fleet.pods) == 2 else PASSES
    caps = {"perDomain": [{"topologyKey": "rack", "maxNodes": 1}], "startInterval": "1s"}
    api.start(repeat={"count": 2}, concurrency=caps)

    assert api.finish()["phase"] == "Passed"
    result = api.results()["a"]
    assert (result["runsStarted"], result["runs"][0]["passes"]) == (3, 2)


def test_a_deadline_can_be_set_while_the_campaign_runs(api, fleet, operator):
    fleet.add("a")
    fleet.behave = lambda pod: PASSES if label_of(pod, "test") == "sdc" else RUNNING
    api.start(tests=[SDC, hpl(1)])
    eventually(lambda: len(fleet.pods) == 2)
    api.edit(deadline="1s")
    api.finish()

    assert api.verdicts() == {"a": "Inconclusive/DeadlineExceeded"}
    assert api.leftovers() == []


def test_one_reboot_is_reported_and_a_node_that_stays_down_fails(api, fleet, start_operator):
    def report(node, **status):
        api.patch(f"{NODES}/{node}/status", {"status": status})

    start_operator(outage_grace="1s").wait_until_working()
    for node in ("reboots", "dies"):
        fleet.add(node, labels={"rack": node})
        report(node, nodeInfo={"bootID": "first"})
    fleet.hang()
    api.start(nodes={"selector": {}, "waitTimeout": "2s"}, failureDomains=["rack"], retries=0)
    eventually(lambda: len(api.running()) == 2)
    first_runs = {uid: RUNNING if node_of(p) == "dies" else exits(255, "") for uid, p in fleet.pods.items()}

    report("dies", conditions=[{"type": "Ready", "status": "Unknown"}])
    report("reboots", nodeInfo={"bootID": "second"})
    eventually(lambda: "outages" in api.results()["reboots"])
    fleet.behave = lambda pod: first_runs.get(pod["metadata"]["uid"], PASSES)
    api.finish()

    assert api.verdicts() == {"reboots": PASSED, "dies": "Failed/NodeDown"}
    assert api.quarantined() == {"dies": "NodeDown"}
    rebooted = api.results()["reboots"]
    assert "it rebooted during sdc" in rebooted["message"]
    assert (rebooted["bootID"], [outage["ended"] for outage in rebooted["outages"]]) == ("second", [True])
    assert api.events("reboots") == ["NodeWentDown"]
    assert api.leftovers() == []
