import random
import time

from support.api import LEASE, PODS, SDC, hpl
from support.common import eventually
from support.fleet import CORRUPTS, RUNNING

PASSED = "Passed/AllTestsPassed"


def test_killing_the_operator_again_and_again_changes_nothing(api, fleet, start_operator):
    fleet.add(*"abcde")
    fleet.on(c=CORRUPTS)
    api.start(tests=[SDC, hpl(1, 2)], concurrency={"maxNodes": 3})
    chance = random.Random(1)

    kills = 0
    while "completionTime" not in api.status():
        operator = start_operator(start_grace="1m").wait_until_working()
        time.sleep(chance.uniform(0, 0.2))
        operator.kill()
        api.delete(LEASE)
        kills += 1
        assert kills < 500

    assert kills > 3
    assert api.verdicts() == dict.fromkeys("abde", PASSED) | {"c": "Failed/DataCorruption"}
    assert api.quarantined() == {"c": "DataCorruption"}
    assert len([group for group in fleet.runs() if len(group) == 1]) == 9
    assert api.leftovers() == []


def test_a_failure_that_arrives_while_it_is_down_survives_deletion(api, fleet, start_operator):
    fleet.add("a")
    fleet.on(a=RUNNING)
    first = start_operator(lease_duration="4s")
    api.start()
    eventually(lambda: fleet.pods)
    first.kill()
    fleet.on(a=CORRUPTS)
    eventually(lambda: api.items(PODS)[0]["status"]["phase"] == "Failed")
    api.must_kubectl("delete", "burnincampaign", "burn", "--wait=false")

    start_operator()
    api.must_kubectl("wait", "--for=delete", "burnincampaign/burn", "--timeout=60s")

    assert api.quarantined() == {"a": "DataCorruption"}
    assert api.leftovers() == []
