"""From a failed group to its cause."""

from support.api import PODS, hpl
from support.fleet import PASSES, RUNNING, label_of, leads, node_of, reports

PASSED = "Passed/AllTestsPassed"
WRONG = reports("Failed", "WrongResult", message="residual 3e7")


def fail_groups_with(api, fleet, *culprits):
    def behave(pod):
        if not leads(pod):
            return PASSES
        run = api.items(f"{PODS}?labelSelector=gpuburnin.io/run={label_of(pod, 'run')}")
        nodes = {node_of(each) for each in run} - {None}
        if len(nodes) < 2:
            return RUNNING
        return WRONG if nodes >= set(culprits) else PASSES

    fleet.behave = behave


def test_a_fault_that_follows_a_node_taints_it_alone(api, fleet, operator):
    fleet.add(*"abcd")
    fail_groups_with(api, fleet, "b")
    api.start(tests=[hpl(2)], launcher="Job")
    api.finish()

    assert api.verdicts() == dict.fromkeys("acd", PASSED) | {"b": "Failed/WrongResult"}
    assert api.quarantined() == {"b": "WrongResult"}
    culprit = api.results()["b"]
    accusers = {trial["partner"] for trial in culprit["inquiry"]["trials"] if trial.get("partnerProven")}
    assert len(accusers) == 2
    assert f"with {' and '.join(sorted(accusers))}, which pass with others" in culprit["message"]
    api.wait_until_clean()


def test_a_pairs_fault_fails_the_campaign_and_taints_nobody(api, fleet, operator):
    fleet.add("a", "b", labels={"rack": "r1"})
    fleet.add("c", "d", labels={"rack": "r2"})
    fail_groups_with(api, fleet, "a", "c")
    test = {"name": "hpl", "hpl": {}, "groups": {"pattern": "AllPairs"}}
    api.start(tests=[test], launcher="Job", failureDomains=["rack"])
    status = api.finish()

    assert status["phase"] == "Failed"
    [finding] = status["findings"]
    assert (finding["reason"], finding["test"], finding["nodes"]) == ("PairFault", "hpl", ["a", "c"])
    assert api.verdicts() == dict.fromkeys("bd", PASSED) | dict.fromkeys("ac", "Inconclusive/PairFault")
    assert api.quarantined() == {}
    assert operator.metrics()['gpuburnin_campaign_findings{campaign="burn"}'] == 1
    api.wait_until_clean()
