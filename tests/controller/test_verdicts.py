import pytest

from support.api import CAMPAIGNS, NODES, RESULTS, SDC, condition, hpl
from support.common import FAILED, eventually
from support.fleet import CORRUPTS, PASSES, RUNNING, exits, label_of, node_of, reports, stuck

PASSED = "Passed/AllTestsPassed"
pytestmark = pytest.mark.usefixtures("operator")


def standing(api, name):
    node = api.node(name)
    return node["metadata"]["labels"].get("gpuburnin.io/verdict"), condition(node, "BurnInPassed").get(
        "status"
    )


def test_the_bad_node_is_tainted_and_the_rest_are_freed(api, fleet):
    foreign = {"key": "nvidia.com/gpu", "value": "present", "effect": "NoSchedule"}
    fleet.add("a", "b", "c", labels={"hall": "b"}, taints=[foreign])
    fleet.add("elsewhere")
    fleet.on(b=CORRUPTS)

    api.start(nodes={"selector": {"matchLabels": {"hall": "b"}}}, tests=[SDC, hpl(1)])
    api.must_kubectl("wait", "--for=condition=Complete", "burnincampaign/burn", "--timeout=90s")

    status = api.status()
    assert status["phase"] == "Failed"
    assert status["summary"] == {"total": 3, "passed": 2, "failed": 1, "inconclusive": 0, "untested": 0}
    assert condition({"status": status}, "Passed")["status"] == "False"
    assert api.verdicts() == {"a": PASSED, "b": "Failed/DataCorruption", "c": PASSED}
    assert api.node("a")["spec"]["taints"] == [foreign]
    assert api.node("b")["spec"]["taints"] == [
        foreign,
        {"key": FAILED, "value": "DataCorruption", "effect": "NoSchedule"},
    ]
    assert [standing(api, name) for name in ("a", "b", "elsewhere")] == [
        ("Passed", "True"),
        ("Failed", "False"),
        (None, None),
    ]
    assert condition(api.node("b"), "Ready")["status"] == "True"
    assert api.leftovers() == []

    bad = api.items(RESULTS + "?fieldSelector=spec.node=b")[0]
    assert api.node("b")["metadata"]["annotations"] == {"gpuburnin.io/result": bad["metadata"]["uid"]}
    assert bad["status"]["findings"][0]["device"] == "GPU-3"
    assert bad["status"]["logExcerpt"] == "bit 17 flipped"
    assert api.results()["a"]["measurements"] == [
        {"name": "gflopsPerNode", "value": 41.5, "unit": "GFLOPS", "test": test, "groupSize": 1}
        for test in ("sdc", "hpl")
    ]
    tests = [(node_of(pod), label_of(pod, "test")) for pod in fleet.pods.values()]
    assert [test for node, test in tests if node == "a"] == ["sdc", "hpl"]
    assert [test for node, test in tests if node == "b"] == ["sdc"]
    eventually(lambda: api.events("burn") == ["Started", "NodeFailed", "Failed"])
    assert api.events("b") == ["Quarantined"]


def test_a_quarantine_outlives_its_campaign_and_later_passes(api, fleet):
    fleet.add("a")
    fleet.on(a=CORRUPTS)
    api.start()
    api.finish()
    api.must_kubectl("delete", "burnincampaign", "burn")
    eventually(lambda: not api.items(RESULTS))

    fleet.on()
    api.start("skips")
    api.finish("skips")
    api.start("includes", nodes={"names": ["a"], "include": ["Quarantined"]})
    api.finish("includes")

    assert api.verdicts("skips") == {"a": "Untested/Quarantined"}
    assert api.verdicts("includes") == {"a": PASSED}
    assert api.quarantined() == {"a": "DataCorruption"}
    assert standing(api, "a") == ("Failed", "False")


def test_a_quarantine_that_a_person_lifts_stays_off(api, fleet, operator):
    fleet.add("a", "slow")
    fleet.on(a=CORRUPTS, slow=RUNNING)
    api.start()
    eventually(api.quarantined)

    api.must_kubectl("taint", "node", "a", f"{FAILED}-")
    eventually(lambda: standing(api, "a") == (None, "Unknown"))
    operator.let_it_think()
    fleet.on()

    assert api.finish()["phase"] == "Failed"
    assert api.quarantined() == {}


def test_report_gives_the_verdict_without_the_taint(api, fleet):
    fleet.add("a")
    fleet.on(a=CORRUPTS)
    api.start(onFailure="Report")

    assert api.finish()["phase"] == "Failed"
    assert "taints" not in api.node("a")["spec"]
    assert standing(api, "a") == ("Failed", "False")


def test_a_drill_injects_on_one_node_and_is_marked(api, fleet):
    fleet.add("a", "b")
    fleet.behave = lambda pod: CORRUPTS if "bitflip" in pod["spec"]["containers"][0]["args"] else PASSES
    api.start(drill={"node": "b"})
    api.finish()

    assert api.quarantined() == {"b": "DataCorruption"}
    assert api.results()["b"]["drill"] is True
    assert api.node("b")["metadata"]["annotations"]["gpuburnin.io/drill"] == "true"


def test_harness_trouble_is_inconclusive_and_taints_nothing(api, fleet):
    passing = {"schema": 1, "verdict": "Passed", "measurements": {"gflopsPerNode": 1}}
    cases = {
        "pull": (stuck("ImagePullBackOff", "no such tag"), "ImagePullFailed", "no such tag"),
        "config": (stuck("CreateContainerConfigError", "no secret x"), "ContainerNotStarted", "no secret x"),
        "garbled": (exits(1, '{"schema": 1, "verdict": "Fai'), "GarbledResult", "not a JSON object"),
        "hostile": (reports("Failed", "not a taint value"), "GarbledResult", "'reason'"),
        "silent": (exits(0, ""), "NoResult", "exit code 0"),
        "idle": (exits(0, passing | {"measurements": {}}), "NoEvidence", "no work"),
        "crashed": (exits(139, passing), "GarbledResult", "exit code 139"),
        "unsure": (reports("Inconclusive", "NoDriver", message="no NVML"), "NoDriver", "no NVML"),
    }
    fleet.add(*cases)
    fleet.add("fenced", taints=[{"key": "team", "value": "vision", "effect": "NoSchedule"}])
    fleet.on(**{node: case[0] for node, case in cases.items()})
    api.start()

    status = api.finish()
    assert status["phase"] == "Inconclusive"
    listed = {entry["node"]: entry for entry in status["notPassed"]}
    for node, (_, reason, cause) in cases.items():
        assert (listed[node]["verdict"], listed[node]["reason"]) == ("Inconclusive", reason)
        assert cause in listed[node]["message"]
        assert standing(api, node) == (None, None)
    assert (listed["fenced"]["verdict"], listed["fenced"]["reason"]) == ("Untested", "UntoleratedTaint")
    assert api.quarantined() == {}
    assert api.leftovers() == []


def test_an_inconclusive_test_does_not_hide_a_later_failure(api, fleet):
    fleet.add("a")
    fleet.behave = lambda pod: exits(0, "") if label_of(pod, "test") == "hpl" else CORRUPTS
    api.start(tests=[hpl(1), SDC])
    api.finish()

    assert api.quarantined() == {"a": "DataCorruption"}


@pytest.mark.parametrize("test", [hpl(1), hpl(2)], ids=["Pod", "Job"])
def test_a_pod_that_the_api_server_refuses_is_inconclusive(api, fleet, test):
    fleet.add("a", "b")
    api.start(launcher="Job", tests=[test], pod={"runtimeClassName": "absent"})

    complete = condition({"status": api.finish()}, "Complete")
    assert complete["reason"] == "WorkloadRefused"
    assert 'RuntimeClass "absent" not found' in complete["message"]
    assert api.leftovers() == []


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ({"nodes": {"selector": {"matchLabels": {"hall": "typo"}}}}, "NoNodesSelected"),
        ({"nodes": {"names": ["typo"]}}, "NodeNotFound"),
        ({"drill": {"node": "typo"}}, "DrillNodeNotSelected"),
        ({"tests": [hpl(1, 2)], "concurrency": {"maxNodes": "50%"}}, "GroupTooLarge"),
    ],
)
def test_a_campaign_that_cannot_run_says_why(api, fleet, spec, reason):
    fleet.add("a", "b")
    before = api.items(NODES)
    api.start(**spec)

    status = api.finish()
    assert (status["phase"], condition({"status": status}, "Complete")["reason"]) == ("Inconclusive", reason)
    assert api.items(NODES) == before


def test_the_longest_names_work(api, fleet):
    node = ".".join(["n" * 60] * 4)
    fleet.add(node)
    api.start("c" * 63, tests=[SDC | {"name": "t" * 63}])

    assert api.finish("c" * 63)["phase"] == "Passed"
    eventually(lambda: "finalizers" not in api.items(CAMPAIGNS)[0]["metadata"])
