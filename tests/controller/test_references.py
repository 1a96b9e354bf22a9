"""`burnin reference`, and the pods that read one."""

import json

import pytest

from support.api import CONFIGMAPS, RESULTS, SDC
from support.burnin import call
from support.common import NAMESPACE
from support.fleet import CORRUPTS, node_of, reports

TRAINING = {"name": "train", "training": {}}
STORED = f"{CONFIGMAPS}/burnin-reference-good"


def trained(last, driver="580"):
    return reports(
        "Passed",
        "Passed",
        measurements={"stepTimeMs": 500},
        parameters={"driver": driver, "rank0": "cpus 0-7"},
        fingerprints={"key": driver, "byStep": [[step, f"{step:016}"] for step in range(100, last + 1, 100)]},
    )


@pytest.fixture
def reference(api):
    yield lambda *words: call("reference", *words, "--kubeconfig", api.kubeconfig)
    api.delete(STORED)


def test_it_keeps_what_two_nodes_agreed_on_and_a_later_campaign_mounts_it(api, fleet, operator, reference):
    fleet.add("a", "b", "c")
    fleet.on(a=trained(300), b=trained(200), c=trained(100, driver="590"))
    api.start(tests=[TRAINING])
    assert api.finish()["phase"] == "Passed"

    code, output, errors = reference("save", "good", "--campaign", "burn")
    assert (code, errors) == (0, "warning: the entry 590 comes from c alone; no other node confirmed it\n")
    assert "580: 2 fingerprints up to step 200" in output
    saved = json.loads(api.get(STORED)["data"]["good.json"])
    assert saved["entries"][0] == {
        "key": "580",
        "about": {"driver": "580"},
        "byStep": [[100, f"{100:016}"], [200, f"{200:016}"]],
    }
    assert json.loads(reference("show", "good", "-o", "json", "-n", NAMESPACE)[1]) == saved

    fleet.pods.clear()
    api.start("later", nodes={"names": ["a"]}, tests=[{"name": "train", "training": {"reference": "good"}}])
    api.finish("later")
    [pod] = fleet.pods.values()
    assert node_of(pod) == "a"
    assert "--reference good" in " ".join(pod["spec"]["containers"][0]["args"])
    assert "burnin-reference-good" in [
        each.get("configMap", {}).get("name") for each in pod["spec"]["volumes"]
    ]

    assert "--replace overwrites it" in reference("save", "good", "--campaign", "later")[2]
    assert json.loads(api.get(STORED)["data"]["good.json"]) == saved
    assert reference("save", "good", "--campaign", "later", "--replace")[0] == 0
    assert json.loads(api.get(STORED)["data"]["good.json"])["campaign"] == "later"


def test_an_earlier_campaign_of_the_same_name_has_no_say(api, fleet, operator, reference):
    fleet.add("a")
    fleet.on(a=trained(100))
    api.start(tests=[TRAINING])
    api.finish()
    [result] = api.items(RESULTS)
    leftover = result | {
        "metadata": {"name": "leftover"},
        "spec": result["spec"] | {"campaignUID": "earlier"},
    }
    leftover["status"]["runs"][0]["fingerprints"]["key"] = "stale"
    api.create(RESULTS, leftover)
    api.patch(f"{RESULTS}/leftover/status", {"status": leftover["status"]})

    assert reference("save", "good", "--campaign", "burn")[0] == 0
    assert [entry["key"] for entry in json.loads(api.get(STORED)["data"]["good.json"])["entries"]] == ["580"]


def test_a_campaign_that_proves_nothing_is_refused(api, fleet, operator, reference):
    fleet.add("a", "b", "c")
    fleet.on(a=CORRUPTS, c=trained(100))
    api.start("failed", nodes={"names": ["a"]}, tests=[TRAINING])
    api.start("sdc", nodes={"names": ["b"]}, tests=[SDC])
    api.start("drill", nodes={"names": ["c"]}, tests=[TRAINING], drill={"node": "c"})
    for name in ("failed", "sdc", "drill"):
        api.finish(name)

    for words, problem in [
        ("save good --campaign failed", "is Failed, not Passed"),
        ("save good --campaign sdc", "has no training test"),
        ("save good --campaign drill", "is a drill"),
        ("save good --campaign absent", "there is no campaign absent"),
        ("save ../Good --campaign sdc", "small letters, digits and hyphens"),
        ("show good", f"there is no reference good in namespace {NAMESPACE}"),
    ]:
        code, output, errors = reference(*words.split())
        assert (code, output, problem in errors) == (2, "", True), errors
    assert api.get(STORED) is None
