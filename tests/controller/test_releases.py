"""What each release stored opens whole, and its campaigns go on to their ends."""

import json

import pytest

from releases.restore import restore
from releases.story import FIXTURES, KINDS, POOLS, Kubelets, webhook_role
from support.api import CONFIGMAPS, LEDGER, NODES, RECORDS
from support.common import eventually
from support.receiver import Receiver

PASSED = "Passed/AllTestsPassed"


@pytest.fixture(params=sorted(FIXTURES.iterdir()), ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def stored(plane, api, fleet, release):
    fleet.hang()
    yield restore(plane, release)
    api.delete(CONFIGMAPS)


@pytest.fixture
def receiver(api):
    role = webhook_role()
    api.must_kubectl("apply", "-f", "-", stdin=role)
    receiver = Receiver()
    yield receiver
    receiver.close()
    api.must_kubectl("delete", "-f", "-", stdin=role)


def as_served(api, stored):
    served = api.get(f"{KINDS[stored['kind']][0]}/{stored['metadata']['name']}")
    del served["metadata"]["resourceVersion"]
    return served


def all_pass(pool):
    return {f"{pool}{i}": PASSED for i in range(POOLS[pool])}


def assert_the_crds_prune_nothing_and_the_cli_reads_it_all(api, stored, cli, release):
    for each in stored:
        if each["kind"].startswith("BurnIn"):
            assert as_served(api, each) == each

    nodes = cli.json("report", "done", code=1)["nodes"]
    assert [node["reason"] for node in nodes if node["verdict"] == "Failed"] == [
        "DataCorruption",
        "UncorrectedEcc",
    ]
    assert "isolating" in cli.text("status")
    trained = json.loads((release / "training.document.json").read_text())["fingerprints"]
    [entry] = cli.json("reference", "show", "good", "-n", "gpu-burnin")["entries"]
    assert {"key": entry["key"], "byStep": entry["byStep"]} == trained


# One test, since the garbage collector remembers that an owner is gone, and would undo a second restore.
def test_it_opens_whole_and_its_campaigns_end(api, stored, fleet, start_operator, receiver, release, cli):
    assert_the_crds_prune_nothing_and_the_cli_reads_it_all(api, stored, cli, release)
    fleet.behave = Kubelets(api, release)
    operator = start_operator(quarantine_budget=3, webhook_url=receiver.url, start_grace="1m")
    api.finish("running")
    api.finish("isolating")

    assert api.verdicts("running") == all_pass("running")
    for result in api.results("running").values():
        assert (result["runsStarted"], result["runs"][1]["fingerprints"]["agreement"]) == (2, "Agreed")
    assert api.verdicts("isolating") == all_pass("isolating") | {"isolating1": "Failed/WrongResult"}
    # The budget had withheld done2's taint, and now has room.
    assert api.quarantined() == {
        "done1": "DataCorruption",
        "done2": "UncorrectedEcc",
        "isolating1": "WrongResult",
    }
    failed = api.items(f"{NODES}?labelSelector=gpuburnin.io/verdict=Failed")
    assert {node["metadata"]["name"] for node in failed} == api.quarantined().keys()
    assert api.get(LEDGER)["data"].keys() == api.quarantined().keys()
    assert api.status("suspect")["phase"] == "Suspended"
    api.wait_until_clean()

    queued = [
        json.loads(line) for each in stored for line in each.get("data", {}).get("events", "").splitlines()
    ]
    eventually(lambda: [event["type"] for event in receiver.events()].count("campaign.finished") == 5)
    assert receiver.events()[: len(queued)] == queued
    assert len({event["id"] for event in receiver.events()}) == len(receiver.events())

    # The schedule knows of its last check, and a record of the GPU that corrupted data.
    operator.let_it_think()
    for each in stored:
        if each["metadata"]["name"].startswith(("weekly", "trained", "done-done1", "done0", "done1")):
            # All that a finished campaign gains is a note of its limits, by which to tell a later change.
            if each["kind"] == "BurnInCampaign":
                each["status"]["limits"] = ""
            assert as_served(api, each) == each
    fleet.on(done1=Kubelets(api, release).says("sdc"))
    retest = api.retest("done1").removeprefix("Started: ")
    api.finish(retest)
    assert api.verdicts(retest) == {"done1": "Inconclusive/NeedsReplacement"}
    assert api.get(f"{RECORDS}/done1")["status"]["quarantine"]["blamed"] == ["GPU-done1-1"]
