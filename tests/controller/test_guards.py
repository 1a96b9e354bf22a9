"""What keeps a campaign from taking a fleet out of service, or letting an unproven node in."""

from support.api import LEDGER, condition
from support.common import FAILED, PENDING, eventually, run
from support.fleet import CORRUPTS, RUNNING, exits, reports

CORRUPTED = "Failed/DataCorruption"


def guard(status, kind):
    return condition({"status": status}, kind)


def withheld(api, name="burn"):
    return {node: r["taintWithheld"] for node, r in api.results(name).items() if "taintWithheld" in r}


def test_campaigns_share_the_budget_and_a_release_frees_a_slot(api, fleet, operator):
    fleet.add(*"abcd")
    fleet.behave = lambda pod: CORRUPTS
    api.start("first", nodes={"names": ["a"]})
    api.finish("first")
    api.start(nodes={"names": ["b", "c"]})
    status = api.finish()

    assert api.verdicts() == dict.fromkeys("bc", CORRUPTED)
    [(spared, why)] = withheld(api).items()
    assert why == "Budget"
    assert api.quarantined().keys() == api.get(LEDGER)["data"].keys() == set("abc") - {spared}
    assert api.node(spared)["metadata"]["labels"]["gpuburnin.io/verdict"] == "Failed"
    assert guard(status, "BudgetExceeded")["status"] == "True"
    eventually(lambda: "BudgetExceeded" in api.events("burn"))
    metrics = operator.metrics()
    assert metrics["gpuburnin_quarantine_budget"] == 2
    assert [series for series in metrics if "taint_withheld" in series] == [
        f'gpuburnin_node_taint_withheld{{node="{spared}",guard="Budget"}}'
    ]
    run("promtool", "check", "metrics", input=operator.fetch("/metrics").text)

    api.must_kubectl("taint", "node", "a", f"{FAILED}-")
    eventually(lambda: api.quarantined().keys() == set("bc"))
    eventually(lambda: guard(api.status(), "BudgetExceeded")["status"] == "False")
    assert withheld(api) == {}


def test_corruption_takes_the_place_of_a_slow_node(api, fleet, operator):
    fleet.add(*"abcde")
    slow = reports("Failed", "Slow")
    fleet.on(a=slow, b=slow, c=CORRUPTS)
    api.start("first", nodes={"names": ["a", "b"]})
    api.finish("first")
    api.start(nodes={"names": ["c"]})
    api.finish()

    assert api.quarantined() == {"a": "Slow", "c": "DataCorruption"}
    eventually(lambda: withheld(api, "first") == {"b": "Budget"})
    eventually(lambda: "TaintWithheld" in api.events("b"))
    api.must_kubectl("delete", "burnincampaign", "first")
    api.must_kubectl("taint", "node", "c", f"{FAILED}-")
    eventually(lambda: api.quarantined() == {"a": "Slow", "b": "Slow"})


def test_a_suspect_test_loses_its_taints_until_told_to_continue(api, fleet, operator):
    suspect = 'gpuburnin_campaign_test_suspect{campaign="burn"}'
    fleet.add(*"abcd")
    fleet.on(a=CORRUPTS, b=CORRUPTS, c=RUNNING, d=RUNNING)
    api.start()
    eventually(lambda: len(api.quarantined()) == 2)
    fleet.on(c=CORRUPTS, d=RUNNING)
    eventually(lambda: api.status()["phase"] == "Suspended")

    assert api.quarantined() == {}
    assert api.leftovers() == []
    assert withheld(api) == dict.fromkeys("abc", "SuspectTest")
    assert "failed test sdc with DataCorruption" in guard(api.status(), "TestSuspect")["message"]
    assert not any("gpuburnin.io/verdict" in api.node(name)["metadata"]["labels"] for name in "abc")
    eventually(lambda: operator.metrics()[suspect] == 1)
    assert operator.metrics()['gpuburnin_node_taint_withheld{node="a",guard="SuspectTest"}'] == 1

    fleet.on()
    api.edit(onSuspectTest="Continue")
    status = api.finish()

    assert api.verdicts() == dict.fromkeys("abc", CORRUPTED) | {"d": "Passed/AllTestsPassed"}
    assert list(api.quarantined().values()) == ["DataCorruption"] * 2
    assert list(withheld(api).values()) == ["Budget"]
    assert guard(status, "TestSuspect")["status"] == "False"
    eventually(lambda: operator.metrics()[suspect] == 0)


def test_only_a_pass_ends_the_hold(api, fleet, operator):
    fleet.add("good", "bad", "unsure")
    fleet.add("cordoned", unschedulable=True)
    fleet.hang()
    api.start(nodes={"selector": {}, "holdUntilPassed": True}, concurrency={"maxNodes": 1}, retries=0)
    eventually(lambda: fleet.pods)
    assert api.tainted(PENDING).keys() == {"good", "bad", "unsure", "cordoned"}

    fleet.on(bad=CORRUPTS, unsure=exits(0, ""))
    api.finish()
    api.must_kubectl("delete", "burnincampaign", "burn")

    assert api.tainted(PENDING).keys() == {"bad", "unsure", "cordoned"}
    assert api.quarantined() == {"bad": "DataCorruption"}
