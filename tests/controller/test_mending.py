"""Limits that change after the start, and verdicts that rest on earlier campaigns."""

import yaml

from support.api import CAMPAIGNS, RECORDS, campaign_manifest, hpl
from support.common import eventually
from support.fleet import reports

PASSED = "Passed/AllTestsPassed"
LOOSE = [{"measurement": "gflopsPerNode", "worseThanPeers": "25%"}]


def with_one_slow_node(api, fleet, **spec):
    fleet.add(*"abcde")
    fleet.on(c=reports("Passed", "Passed", measurements={"gflopsPerNode": 33.2}))
    api.start(**spec)
    api.finish()
    assert api.quarantined() == {"c": "Slow"}


def mend(api, tests):
    api.edit(tests=tests)
    eventually(lambda: "limitChanges" in api.status())
    return api.finish()


def test_a_mended_limit_lifts_its_taint_and_the_sign_off_says_so(api, fleet, operator, cli):
    with_one_slow_node(api, fleet, tests=[hpl(1)])
    runs = len(fleet.pods)

    assert mend(api, [hpl(1) | {"limits": LOOSE}])["phase"] == "Passed"
    assert api.verdicts() == dict.fromkeys("abcde", PASSED)
    assert (api.quarantined(), api.leftovers(), len(fleet.pods)) == ({}, [], runs)
    assert "quarantine" not in api.get(f"{RECORDS}/c")["status"]
    report = cli.json("report", "burn")
    [change] = report["campaigns"][0]["limitChanges"]
    assert (change["before"], change["after"]) == ("", "hpl: gflopsPerNode at most 25% below its peers")
    assert f'were changed from the defaults to "{change["after"]}"' in cli.text("report", "burn")


def test_a_limit_of_a_profile_can_be_mended(api, fleet, operator):
    with_one_slow_node(api, fleet, profile="quick", tests=None)
    mend(api, [{"name": "hpl", "limits": LOOSE}])

    assert api.quarantined() == {}
    # The failure kept it from the tests after that one.
    assert api.verdicts()["c"] == "Inconclusive/LimitMended"


def test_a_report_shows_what_other_limits_would_have_done(api, fleet, operator, cli):
    with_one_slow_node(api, fleet, tests=[hpl(1)])
    eventually(lambda: "finalizers" not in api.get(f"{CAMPAIGNS}/burn")["metadata"])
    stored = api.get(f"{CAMPAIGNS}/burn"), api.results()

    def write(**test):
        (cli.folder / "other.yaml").write_text(yaml.safe_dump(campaign_manifest(tests=[hpl(1) | test])))
        return "report", "burn", "--limits", "other.yaml"

    report = cli.json(*write(limits=LOOSE), code=3)
    assert report["message"] == "5 of 5 nodes passed; c passed, but is quarantined now"
    assert report["notes"] == [
        "this is not a sign-off; it shows what the limits of other.yaml would have done: "
        "c from Failed to Passed"
    ]
    assert [node["verdict"] for node in report["nodes"]] == ["Passed"] * 5
    assert "no verdict changes" in cli.text(*write(), code=1)
    strict = cli.json(*write(limits=[{"measurement": "gflopsPerNode", "min": 50}]), code=1)
    assert [node["reason"] for node in strict["nodes"]] == [
        *["SlowUnconfirmed"] * 2,
        "Slow",
        *["SlowUnconfirmed"] * 2,
    ]
    assert "a test 'hlp', which did not run" in cli.refusal(*write(name="hlp", limits=LOOSE))
    assert (api.get(f"{CAMPAIGNS}/burn"), api.results()) == stored
    assert api.quarantined() == {"c": "Slow"}


def test_a_lone_node_is_judged_against_earlier_campaigns(api, fleet, start_operator):
    first = start_operator()
    fleet.add(*"abcd")
    api.start("hall", tests=[hpl(1)])
    api.finish("hall")
    first.kill()

    start_operator()
    fleet.add("new")
    fleet.on(new=reports("Passed", "Passed", measurements={"gflopsPerNode": 33.2}))
    api.start(nodes={"names": ["new"]}, tests=[hpl(1)])
    api.finish()

    assert api.quarantined() == {"new": "Slow"}
    assert "20.0% below the median of 4 peers" in api.results()["new"]["message"]


def test_a_node_that_keeps_hanging_is_in_doubt_and_then_fails(api, fleet, operator):
    fleet.add(*"abcd")
    api.start("first", tests=[hpl(1)])
    api.finish("first")
    fleet.on(c=reports("Inconclusive", "NvmlHung"))

    for count in (1, 2):
        api.start(f"again-{count}", tests=[hpl(1)])
        api.finish(f"again-{count}")
        assert "gpuburnin.io/verdict" not in api.node("c")["metadata"]["labels"]
        assert api.get(f"{RECORDS}/c")["status"]["doubt"]["count"] == count
    eventually(lambda: operator.metrics().get('gpuburnin_node_in_doubt{node="c",reason="NvmlHung"}') == 2)
    api.start(tests=[hpl(1)])
    api.finish()

    assert api.quarantined() == {"c": "DidNotFinish"}
