"""Schedules, retests, records and uninstalling, against the API server's schemas and the chart's RBAC."""

import pytest
import yaml

from support.api import CAMPAIGNS, NODES, PODS, RECORDS, SCHEDULES, SDC, condition, hpl, schedule_manifest
from support.common import CHART, FAILED, NAMESPACE, PENDING, ROOT, TESTING, eventually
from support.fleet import RUNNING, node_of, reports

GATED = [{"key": PENDING, "effect": "NoSchedule"}]
DAEMON_SETS = "/apis/apps/v1/namespaces/default/daemonsets"
SCALE = f"/apis/apps/v1/namespaces/{NAMESPACE}/deployments/gpu-burnin/scale"


def with_gpus(*uuids, bad=None):
    devices = [
        {"name": f"gpu{i}", "uuid": f"GPU-{uuid}", "serial": f"S{uuid}"} for i, uuid in enumerate(uuids)
    ]
    if bad is None:
        return reports("Passed", "Passed", devices=devices)
    finding = {"device": f"gpu{uuids.index(bad)}", "reason": "DataCorruption", "message": "row 5"}
    return reports("Failed", "DataCorruption", devices=devices, findings=[finding], log="bit 17 flipped")


def test_the_gate_admits_the_good_node_and_keeps_the_bad_one_out(api, fleet, operator):
    key = "example.com/new"
    fleet.add("old", gpus=2)
    fleet.on(bad=with_gpus("a", "b", bad="b"), good=with_gpus("c", "d"))
    fleet.add("good", "bad", gpus=2, taints=[{"key": key, "effect": "NoExecute"}])
    api.schedule(gate={"taintKey": key, "batchWindow": "1s"})

    eventually(lambda: api.history("good") == ["Passed"] and api.history("bad") == ["Failed"])
    assert list(api.tainted(key)) == list(api.quarantined()) == ["bad"]
    [campaign] = api.items(CAMPAIGNS)
    assert campaign["spec"]["nodes"]["names"] == ["bad", "good"]

    fleet.on(bad=with_gpus("a", "spare"))
    api.finish(api.retest("bad").removeprefix("Started: "))
    assert api.quarantined() == {}
    eventually(lambda: api.history("bad") == ["Failed", "Passed", "Released", "Passed"])
    assert api.tainted(key) == {}

    api.delete(f"{SCHEDULES}/keep")
    eventually(lambda: api.get(f"{CAMPAIGNS}/{campaign['metadata']['name']}") is None)


def test_a_real_pod_preempts_a_check(api, fleet, operator):
    fleet.add("a")
    fleet.hang()
    api.schedule(every="24h", retryAfter="1s", template={"pod": {"priorityClassName": "gpu-burnin-workload"}})
    eventually(lambda: [pod for pod in api.items(PODS) if pod["status"]["phase"] == "Running"])
    [check] = api.items(PODS)
    assert (check["spec"]["priority"], check["spec"]["terminationGracePeriodSeconds"]) == (-1000, 4)
    assert check["metadata"]["annotations"]["cluster-autoscaler.kubernetes.io/safe-to-evict"] == "false"
    assert api.tainted(TESTING) == {}

    container = {"name": "train", "image": "train", "resources": {"limits": {"nvidia.com/gpu": "1"}}}
    path = "/api/v1/namespaces/default/pods"
    api.create(path, {"metadata": {"name": "train"}, "spec": {"containers": [container]}})
    eventually(lambda: node_of(api.get(f"{path}/train")) == "a")
    name = check["metadata"]["labels"]["gpuburnin.io/campaign"]
    api.finish(name)
    assert api.verdicts(name) == {"a": "Untested/Preempted"}

    fleet.on()
    api.delete(f"{path}/train", gracePeriodSeconds=0)
    eventually(lambda: api.history("a") == ["Passed"])
    eventually(lambda: api.get(f"{SCHEDULES}/keep")["status"]["dueNodes"] == 0)


def test_a_quarantine_keeps_its_evidence_and_ends_only_with_another_gpu(api, fleet, operator):
    fleet.add("a", "b", gpus=2)
    fleet.on(a=with_gpus("x", "y", bad="y"))
    api.start(ttlAfterFinished="1s", tests=[SDC, hpl(1)])
    eventually(lambda: api.history("a") == ["Failed"] and api.items(CAMPAIGNS) == [])
    quarantine = api.get(f"{RECORDS}/a")["status"]["quarantine"]
    assert (quarantine["blamed"], quarantine["evidence"]["logExcerpt"]) == (["GPU-y"], "bit 17 flipped")
    assert api.retest("b").startswith("Refused: it has not failed")
    assert api.retest("a", "campaign/burn") == "Refused: there is no campaign burn"

    fleet.on(a=with_gpus("x", "y"))
    first = api.retest("a").removeprefix("Started: ")
    api.finish(first)
    assert api.verdicts(first) == {"a": "Inconclusive/NeedsReplacement"}

    fleet.on(a=with_gpus("x", "spare"), b=with_gpus("y", "z"))
    api.finish(api.retest("a").removeprefix("Started: "))
    assert api.quarantined() == {}
    eventually(lambda: api.history("a") == ["Failed", "Inconclusive", "Passed", "Released"])

    api.start("later")
    api.finish("later")
    assert api.quarantined() == {"b": "KnownBadDevice"}


def test_the_record_of_a_node_that_is_gone_expires(api, fleet, start_operator):
    start_operator(record_ttl="1s", campaign_ttl="1s")
    fleet.add("a", "b")
    api.start()
    eventually(lambda: len(api.items(RECORDS)) == 2 and api.items(CAMPAIGNS) == [])
    api.delete(f"{NODES}/a")

    eventually(lambda: [record["metadata"]["name"] for record in api.items(RECORDS)] == ["b"])


@pytest.fixture
def device_plugin(api):
    labels = {"app": "plugin"}
    spec = {"containers": [{"name": "plugin", "image": "plugin"}]}
    template = {"metadata": {"labels": labels}, "spec": spec}
    name = "nvidia-device-plugin-daemonset"
    api.create(
        DAEMON_SETS,
        {"metadata": {"name": name}, "spec": {"selector": {"matchLabels": labels}, "template": template}},
    )
    yield f"{DAEMON_SETS}/{name}"
    api.delete(DAEMON_SETS)


def test_a_device_plugin_that_our_taint_keeps_away_is_named(api, fleet, device_plugin, operator):
    fleet.add("a", offered=0, taints=GATED)
    api.start()
    api.finish()
    assert api.verdicts() == {"a": "Inconclusive/GpuStackBlocked"}
    assert "default/nvidia-device-plugin-daemonset" in api.results()["a"]["message"]

    values = yaml.safe_load((CHART / "gpu-operator-values.yaml").read_text())
    api.patch(device_plugin, {"spec": {"template": {"spec": values["daemonsets"]}}})
    api.start("again")
    api.finish("again")
    assert api.verdicts("again") == {"a": "Inconclusive/NoDevices"}


def test_a_custom_test_asks_for_another_makers_devices(api, fleet, operator):
    fleet.add("a", gpus=0)
    counts = {"amd.com/gpu": "4"}
    api.patch(f"{NODES}/a/status", {"status": {"capacity": counts, "allocatable": counts}})
    test = {"name": "rvs", "custom": {"image": "rvs", "command": ["rvs"], "pass": ["PASS"]}}
    api.start(nodes={"names": ["a"], "resource": "amd.com/gpu"}, tests=[test])

    assert api.finish()["phase"] == "Passed"
    [pod] = fleet.pods.values()
    assert pod["spec"]["containers"][0]["resources"]["limits"] == counts


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({}, "give at least one of"),
        ({"cron": "0 2 * *"}, "five fields"),
        ({"cron": "CRON_TZ=UTC 0 2 * * *"}, "five fields"),
        ({"every": "7d"}, "168h"),
        ({"every": "1h", "timeZone": "UTC"}, "no meaning without cron"),
        ({"cron": "@daily", "timeZone": "/etc/localtime"}, "timeZone"),
        ({"gate": {"taintKey": FAILED}}, "another meaning"),
    ],
)
def test_a_mistake_in_a_schedule_is_refused_at_apply(api, spec, words):
    assert words in api.kubectl("apply", "-f", "-", stdin=schedule_manifest(**spec)).stderr


def test_a_schedule_can_be_mended_and_its_template_changed(api, operator):
    def ready():
        return condition(api.get(f"{SCHEDULES}/keep"), "Ready")

    api.schedule(cron="0 2 * * *", timeZone="Europe/Berlinn")
    eventually(lambda: "no time zone 'Europe/Berlinn'" in ready().get("message", ""))

    api.patch(f"{SCHEDULES}/keep", {"spec": {"timeZone": "Europe/Berlin", "template": {"tests": [hpl(1)]}}})
    eventually(lambda: ready()["status"] == "True")
    assert api.get(f"{SCHEDULES}/keep")["status"]["nextScheduleTime"][11:] in ("00:00:00Z", "01:00:00Z")


def test_the_example_schedules_apply(api):
    assert (
        api.must_kubectl("apply", "--dry-run=server", "-f", ROOT / "examples/schedules").count("created") == 3
    )


def test_uninstalling_lets_go_of_everything_but_quarantines(api, fleet, start_operator):
    operator = start_operator()
    fleet.add("a", "b", gpus=2)
    fleet.behave = lambda pod: with_gpus("x", "y", bad="y") if node_of(pod) == "a" else RUNNING
    api.start()
    eventually(lambda: api.quarantined() and api.running() == ["b"])

    hook = start_operator(uninstall="gpu-burnin")
    eventually(lambda: not api.get(SCALE)["spec"].get("replicas"))
    operator.process.terminate()
    assert hook.process.wait(60) == 0
    assert api.leftovers() == []
    assert "finalizers" not in api.get(f"{CAMPAIGNS}/burn")["metadata"]
    assert api.history("a") == ["Failed"]
    assert list(api.quarantined()) == ["a"]

    fleet.on()
    start_operator()
    assert api.finish()["summary"]["passed"] == 1
