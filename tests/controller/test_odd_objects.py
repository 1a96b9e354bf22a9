"""No object that the API server stores stops a watch, and a watch that does stop is noticed."""

import functools
import json

import pytest

from support.api import CAMPAIGNS, SDC, campaign_manifest
from support.common import eventually
from support.fleet import reports

EXTREMES = [2**64 - 1, 2**64, -(2**63) - 1, 1e20, 1.7976931348623157e308, 5e-324]
BROKEN_NODES = 'gpuburnin_operator_watch_broken{resource="nodes"}'
ROLE = "/apis/rbac.authorization.k8s.io/v1/clusterroles/gpu-burnin"


def assert_a_new_operator_works(api, start_operator):
    start_operator()
    api.start("next", nodes={"names": ["a"]})
    assert api.finish("next")["phase"] == "Passed"


def test_any_number_is_read_in_a_result_and_in_a_limit(api, fleet, start_operator, cli):
    first = start_operator()
    fleet.add("a")
    measured = {f"m{i}": value for i, value in enumerate(EXTREMES)} | {"gflopsAgreeBf16": 2**64}
    fleet.behave = lambda pod: reports("Passed", "Passed", measurements=measured)
    api.start(tests=[SDC | {"limits": [{"measurement": "gflopsAgreeBf16", "max": 1e20}]}])

    assert api.finish()["phase"] == "Passed"
    stored = {entry["name"]: entry["value"] for entry in api.results()["a"]["measurements"]}
    assert stored == pytest.approx(measured, rel=1e-5)
    assert cli.json("report", "burn")["nodes"][0]["verdict"] == "Passed"
    first.process.terminate()
    first.process.wait(60)
    assert_a_new_operator_works(api, start_operator)


def test_a_spec_of_any_depth_costs_only_its_own_campaign(api, fleet, start_operator, cli):
    fleet.add("a")
    deep = functools.reduce(lambda inner, _: f"[{inner}]", range(3000), "1")
    manifest = json.dumps(campaign_manifest(pod={"volumes": [{"name": "v", "odd": "DEEP"}]}))
    created = api.session.post(
        api.server + CAMPAIGNS, manifest.replace('"DEEP"', deep), headers={"Content-Type": "application/json"}
    )
    assert created.ok, created.text

    assert_a_new_operator_works(api, start_operator)
    eventually(lambda: api.status().get("phase") == "Inconclusive")
    assert "levels deep" in api.status()["conditions"][0]["message"]
    assert "next" in cli.text("status")


def test_a_watch_that_stays_broken_shows_in_readiness_and_a_metric(api, start_operator):
    operator = start_operator(watch_timeout="1s").wait_until_working()
    assert operator.metrics()[BROKEN_NODES] == 0
    rules = api.get(ROLE)["rules"]
    try:
        api.patch(ROLE, {"rules": [rule for rule in rules if rule["resources"] != ["nodes"]]})
        eventually(lambda: operator.metrics()[BROKEN_NODES] == 1)
        answer = operator.fetch("/readyz")
        assert (answer.status_code, answer.text) == (503, "cannot watch nodes\n")
    finally:
        api.patch(ROLE, {"rules": rules})

    eventually(lambda: operator.fetch("/readyz").ok)
    assert operator.metrics()[BROKEN_NODES] == 0
