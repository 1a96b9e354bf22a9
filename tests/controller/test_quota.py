"""A real ResourceQuota, with the API server's admission and the Job controller."""

import time

from support.api import PODS, hpl
from support.common import eventually
from support.fleet import PASSES, RUNNING, label_of

PASSED = "Passed/AllTestsPassed"


def test_nodes_queue_for_as_long_as_others_run(api, fleet, start_operator, admit):
    admit(8)
    names = [f"n{i:02}" for i in range(24)]
    fleet.add(*names)
    fleet.hang()
    start_operator(start_grace="4s")
    api.start()
    eventually(lambda: [api.waiting(name) for name in names].count("AwaitingQuota") == 16)
    time.sleep(6)
    fleet.on()
    api.finish()

    assert api.verdicts() == dict.fromkeys(names, PASSED)


def test_groups_that_each_got_some_of_their_pods_do_not_deadlock(api, fleet, start_operator, admit):
    admit(4)
    names = [f"n{i}" for i in range(9)]
    fleet.add(*names)
    whole = set()

    def ends_once_whole(pod):
        run = label_of(pod, "run")
        if len(api.items(f"{PODS}?labelSelector=gpuburnin.io/run={run}")) == 3:
            whole.add(run)
        return PASSES if run in whole else RUNNING

    fleet.behave = ends_once_whole
    start_operator(start_grace="30s")
    api.start(tests=[hpl(3)], launcher="Job")
    api.finish(timeout=180)

    assert api.verdicts() == dict.fromkeys(names, PASSED)


def test_a_quota_that_admits_nothing_is_a_refusal(api, fleet, operator, admit):
    admit(0)
    fleet.add("a", "b")
    api.start()
    api.finish()

    assert api.verdicts() == dict.fromkeys("ab", "Inconclusive/WorkloadRefused")
    assert "exceeded quota: few" in api.results()["a"]["message"]
