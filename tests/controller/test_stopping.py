"""However a run ends early, no pod or reservation stays."""

import pytest

from support.api import CAMPAIGNS, NODES, PODS, RESULTS, SDC, hpl
from support.common import TESTING, eventually
from support.fleet import CORRUPTS, PASSES, RUNNING, label_of

PASSED = "Passed/AllTestsPassed"
pytestmark = pytest.mark.usefixtures("operator")
each_workload = pytest.mark.parametrize("test", [hpl(1), hpl(2)], ids=["Pod", "Job"])


def start_hanging(api, fleet, test=SDC):
    fleet.add("a", "b")
    fleet.hang()
    api.start(tests=[test], launcher="Job", retries=0)
    eventually(lambda: len(api.running()) == 2)


def backdate_run(api, node):
    [result] = api.items(f"{RESULTS}?fieldSelector=spec.node={node}")
    if "startTime" in result["status"].get("current", {}):
        version = {"resourceVersion": result["metadata"]["resourceVersion"]}
        change = {"metadata": version, "status": {"current": {"startTime": "2020-01-01T00:00:00Z"}}}
        api.patch(f"{RESULTS}/{result['metadata']['name']}/status", change, tolerate=[409])


@each_workload
def test_a_timeout(api, fleet, test):
    start_hanging(api, fleet, test | {"timeout": "1s"})
    if test["groups"]["sizes"] != [1]:
        # A group gets two more minutes, which need not be sat out. The first node's time counts.
        # Nor need those of the runs that look for the culprit.
        eventually(lambda: backdate_run(api, "a") or "completionTime" in api.status(), 90)
    api.finish()

    assert set(api.verdicts().values()) == {"Inconclusive/TimedOut"}
    assert api.leftovers() == []
    assert api.quarantined() == {}


def test_suspending_and_resuming_repeats_only_the_stopped_test(api, fleet):
    fleet.add("a", "b")
    fleet.behave = lambda pod: PASSES if label_of(pod, "test") == "sdc" else RUNNING
    api.start(tests=[SDC, hpl(2)], launcher="Job")
    eventually(lambda: ["a", "b"] in fleet.runs())

    api.edit(suspend=True)
    eventually(lambda: api.status()["phase"] == "Suspended")
    assert api.leftovers() == []
    fleet.on()
    api.edit(suspend=False)

    assert api.finish()["phase"] == "Passed"
    assert sorted(fleet.runs()) == [["a"], ["a", "b"], ["a", "b"], ["b"]]


@each_workload
@pytest.mark.parametrize("cascade", ["background", "foreground"])
def test_deletion(api, fleet, test, cascade):
    start_hanging(api, fleet, test)
    api.must_kubectl("delete", "burnincampaign", "burn", f"--cascade={cascade}", "--timeout=60s")

    assert api.leftovers() == []


def test_deletion_while_the_kubelet_is_gone(api, fleet):
    start_hanging(api, fleet)
    fleet.confirms_deletions = False
    api.must_kubectl("delete", "burnincampaign", "burn", "--timeout=90s")

    assert api.leftovers() == []


def test_deletion_that_bypasses_the_finalizer(api, fleet):
    start_hanging(api, fleet)
    fleet.confirms_deletions = False
    api.delete(f"{CAMPAIGNS}/burn")
    api.patch(f"{CAMPAIGNS}/burn", {"metadata": {"finalizers": None}})
    fleet.confirms_deletions = True

    eventually(lambda: api.leftovers() == [])


def exclude(api, fleet):
    api.edit(nodes={"exclude": ["a"]})


def lift_reservation(api, fleet):
    api.must_kubectl("taint", "node", "a", f"{TESTING}-")


def replace_node(api, fleet):
    api.delete(f"{NODES}/a")
    fleet.add("a")


def delete_pod(api, fleet):
    api.delete(f"{PODS}/{api.results()['a']['current']['name']}", gracePeriodSeconds=0)


@pytest.mark.parametrize(
    ("disturb", "verdict"),
    [
        (exclude, "Untested/Excluded"),
        (lift_reservation, "Untested/ReservationRemoved"),
        (replace_node, "Untested/NodeGone"),
        (delete_pod, "Inconclusive/PodLost"),
    ],
)
def test_one_node_drops_out(api, fleet, disturb, verdict):
    start_hanging(api, fleet)
    disturb(api, fleet)
    eventually(lambda: api.verdicts()["a"] == verdict)
    eventually(lambda: list(api.tainted(TESTING)) == ["b"])
    fleet.on(a=CORRUPTS)
    api.finish()

    assert api.verdicts() == {"a": verdict, "b": PASSED}
    assert api.quarantined() == {}
    assert api.leftovers() == []


def test_a_deleted_result_leaves_its_node_untested(api, fleet):
    start_hanging(api, fleet)
    api.delete(RESULTS + "?fieldSelector=spec.node=a")
    fleet.on()

    status = api.finish()
    assert (status["phase"], status["summary"]["untested"]) == ("Inconclusive", 1)
    eventually(lambda: api.leftovers() == [])
