"""GPUs that are offered only as ResourceSlices, through the real scheduler."""

import json

import pytest

from support import dra
from support.api import SDC, campaign_manifest, hpl
from support.common import eventually
from support.fleet import GPU, PASSES, RUNNING, node_of, run_groups

PASSED = "Passed/AllTestsPassed"
CLAIMS = f"{dra.API}/namespaces/gpu-burnin/resourceclaims"
OTHERS = f"{dra.API}/namespaces/default/resourceclaims"


@pytest.fixture
def add(api, fleet, driver):
    def add(name, gpus=8):
        fleet.add(name, gpus=0)
        driver.publish(name, gpus)

    yield add
    api.patch(
        "/api/v1/namespaces/default", {"metadata": {"labels": {"resource.kubernetes.io/admin-access": None}}}
    )
    api.delete("/api/v1/namespaces/default/pods", gracePeriodSeconds=0)
    eventually(lambda: api.delete(OTHERS) and not api.items(OTHERS))


def hold(api, node, name, **request):
    """Somebody's pod with a claim on the node's GPUs."""
    api.create(OTHERS, {"metadata": {"name": name}, "spec": dra.claim_spec(dra.GPU_DRIVER, **request)})
    spec = {
        "nodeSelector": {"kubernetes.io/hostname": node},
        "resourceClaims": [{"name": "gpus", "resourceClaimName": name}],
        "containers": [{"name": name, "image": name}],
    }
    path = "/api/v1/namespaces/default/pods"
    api.create(path, {"metadata": {"name": name}, "spec": spec})
    eventually(lambda: node_of(api.get(f"{path}/{name}")))
    return f"{path}/{name}"


def test_each_pod_claims_every_gpu_and_a_missing_one_fails(api, fleet, add, start_operator, cli):
    for name in "abc":
        add(name)
    add("short", gpus=7)
    (cli.folder / "c.json").write_text(json.dumps(campaign_manifest()))
    assert "too few nvidia.com/gpu on 1 node (short)" in cli.call("doctor", "c.json")[1]
    assert "NVIDIA-H100-80GB-HBM3" in cli.text("plan", "c.json", "--kubeconfig", api.kubeconfig)
    start_operator(start_grace="30s").wait_until_working()
    fleet.behave = lambda pod: RUNNING
    api.start(tests=[SDC, hpl(2)])
    eventually(lambda: len(api.running()) == 3)
    assert [len(claim["status"]["allocation"]["devices"]["results"]) for claim in api.items(CLAIMS)] == [
        8
    ] * 3
    run_groups(fleet, lambda pod: PASSES)
    api.finish()
    assert api.verdicts() == dict.fromkeys("abc", PASSED) | {"short": "Failed/MissingDevices"}
    assert not any(
        GPU in json.dumps(pod["spec"]["containers"][0]["resources"]) for pod in fleet.pods.values()
    )


def test_a_jobs_claim_is_use_and_a_monitors_is_not(api, fleet, add, start_operator):
    api.patch(
        "/api/v1/namespaces/default",
        {"metadata": {"labels": {"resource.kubernetes.io/admin-access": "true"}}},
    )
    add("watched")
    add("busy")
    hold(api, "watched", "exporter", adminAccess=True, allocationMode="All")
    job = hold(api, "busy", "train")
    start_operator(start_grace="30s").wait_until_working()
    api.start()
    eventually(lambda: api.verdicts().get("watched") == PASSED)
    assert api.waiting("busy") == "NodeBusy"
    api.delete(job, gracePeriodSeconds=0)
    assert api.finish()["phase"] == "Passed"


def test_a_pod_carries_the_users_claims_and_mig_is_not_a_missing_gpu(api, fleet, driver, add, start_operator):
    add("whole")
    add("sliced", gpus=7)
    driver.publish("sliced", 2, kind="mig")
    driver.publish("whole", 1, dra.CHANNEL_DRIVER, "nic")
    api.create(
        dra.TEMPLATES, {"metadata": {"name": "nic"}, "spec": {"spec": dra.claim_spec(dra.CHANNEL_DRIVER)}}
    )
    start_operator(start_grace="30s").wait_until_working()
    api.start(pod={"resourceClaims": [{"name": "nic", "resourceClaimTemplateName": "nic"}]})
    api.finish()
    assert api.verdicts() == {"whole": PASSED, "sliced": "Untested/MigEnabled"}
    [pod] = fleet.pods.values()
    assert pod["spec"]["containers"][0]["resources"]["claims"] == [{"name": "nic"}, {"name": "burnin-gpus"}]
