"""What the operator does when NVIDIA's real device plugin allocates, withholds and restarts."""

from device_plugin.plugin import GPU, HEALTHY, WITH_DRIVER, WORKER

from support.api import PODS
from support.common import eventually

PASSED = {"node1": "Passed/AllTestsPassed"}
HEALTH = {"name": "health", "health": {}}
UUID = "GPU-00000000-0000-0000-0000-00000000000"
RUNS = f"{PODS}?labelSelector=gpuburnin.io/run"
TENANTS = "/api/v1/namespaces/default/pods"


def shell(script, *patterns):
    return {
        "name": "shell",
        "custom": {"image": WORKER, "command": ["sh", "-c", script], "pass": list(patterns)},
    }


def start(api, *tests, name="burn"):
    api.start(name, nodes={"selector": {}}, pod=WITH_DRIVER, tests=list(tests))


def verdicts(api, name="burn"):
    api.finish(name, timeout=180)
    return api.verdicts(name)


def await_running(api):
    eventually(lambda: any(pod["status"]["phase"] == "Running" for pod in api.items(RUNS)))


def test_a_test_waits_for_a_tenant_and_is_then_allocated_every_gpu(api, node):
    container = {"name": "train", "image": "localhost/pause:1", "resources": {"limits": {GPU: "1"}}}
    spec = {"containers": [container], "terminationGracePeriodSeconds": 1}
    api.create(TENANTS, {"metadata": {"name": "tenant"}, "spec": spec})
    eventually(lambda: api.get(f"{TENANTS}/tenant")["status"]["phase"] == "Running")

    start(api, HEALTH, shell("printenv NVIDIA_VISIBLE_DEVICES", f"{UUID}0", f"{UUID}1"))
    eventually(lambda: api.waiting("node1") == "NodeBusy")
    api.delete(f"{TENANTS}/tenant")

    assert verdicts(api) == PASSED


def test_a_sound_gpu_that_the_plugin_withholds_is_not_blamed_and_a_restart_brings_it_back(api, node):
    # A tenant's fault, which the plugin does not know to ignore.
    node.has_gpus(HEALTHY, f"{HEALTHY},xid=69")
    node.await_counts(2, 1)

    start(api, HEALTH)
    assert verdicts(api) == {"node1": "Inconclusive/DevicesWithheld"}
    assert api.quarantined() == {}

    node.restart_plugin()
    start(api, HEALTH, name="again")
    assert verdicts(api, "again") == PASSED


def test_a_withheld_gpu_with_a_fault_is_named_and_the_plugin_returns_to_the_quarantined_node(api, node):
    node.has_gpus(HEALTHY, f"{HEALTHY},xid=64,remapFailed")
    node.await_counts(2, 1)

    start(api, HEALTH)

    assert verdicts(api)["node1"].startswith("Failed/")
    assert list(api.quarantined()) == ["node1"]
    assert {finding["device"] for finding in api.results()["node1"]["findings"]} == {"gpu1"}
    node.restart_plugin()
    node.await_counts(2, 2)


def test_a_gpu_that_fails_under_load_fails_the_test_that_was_running(api, node):
    start(api, shell("sleep 20; echo done", "done"))
    await_running(api)
    # The worker hears only of Xids that come after it has begun to watch.
    codes = []

    def fail_again():
        codes.append("79")
        node.has_gpus(HEALTHY, f"{HEALTHY},xid={'+'.join(codes[:50])}")
        return api.quarantined()

    eventually(fail_again)

    assert verdicts(api)["node1"].startswith("Failed/")
    assert "79" in api.results()["node1"]["message"]
    node.await_counts(2, 1)


def test_a_plugin_that_restarts_during_a_test_spoils_nothing(api, node):
    start(api, shell("sleep 15; echo done", "done"), HEALTH)
    await_running(api)

    node.stop_plugin()
    node.await_counts(2, 0)
    node.start_plugin()

    assert verdicts(api) == PASSED
    assert [run["test"] for run in api.results()["node1"]["runs"]] == ["shell", "health"]


def test_a_plugin_that_stays_away_taints_nothing(api, node):
    node.stop_plugin()
    node.await_counts(2, 0)

    start(api, HEALTH)

    assert verdicts(api)["node1"].startswith("Inconclusive/")
    assert "plugin" in api.results()["node1"]["message"]
    assert api.quarantined() == {}


def test_a_gpu_that_is_gone_after_a_restart_is_missed(api, node):
    start(api, HEALTH)
    assert verdicts(api) == PASSED

    node.has_gpus(HEALTHY)
    node.restart_plugin()
    node.await_counts(1, 1)
    start(api, HEALTH, name="again")

    assert verdicts(api, "again") == {"node1": "Failed/MissingDevices"}
    assert api.quarantined() == {"node1": "MissingDevices"}
