import pytest

from support.api import SDC, hpl
from support.common import NAMESPACE
from support.fleet import GPU

pytestmark = pytest.mark.usefixtures("operator")
DRIVER = {"name": "NVIDIA_DRIVER_CAPABILITIES", "value": "compute,utility"}


def only_pod(api, fleet, **spec):
    api.start(**spec)
    assert api.finish()["phase"] == "Passed"
    [pod] = fleet.pods.values()
    return pod


def test_hpl_runs_the_stock_image_with_the_worker_copied_in(api, fleet):
    fleet.add("a")
    spec = only_pod(api, fleet, tests=[hpl(1)])["spec"]

    [container] = spec["containers"]
    assert container["image"] == "nvcr.io/nvidia/hpc-benchmarks:25.04"
    assert container["command"] + container["args"][:3] == [
        "/burnin/bin/burnin-worker",
        "hpl",
        "--devices",
        "8",
    ]
    assert spec["initContainers"][0]["image"].startswith("gpu-burnin/worker:")
    assert {mount["mountPath"] for mount in container["volumeMounts"]} == {"/burnin", "/dev/shm"}
    assert spec["automountServiceAccountToken"] is False
    assert spec["preemptionPolicy"] == "Never"


def test_health_and_sdc_get_their_images_settings_and_the_drivers_libraries(api, fleet):
    fleet.add("a")
    settings = {
        "kernels": ["known-fp8", "memory"],
        "load": "pulsed",
        "memoryPercent": 50,
        "hangTimeout": "2m",
    }
    on_cpus = {"name": "cpus", "sdc": {"backend": "cpu"}}
    tests = [{"name": "health", "health": {}}, {"name": "sdc", "sdc": settings}, on_cpus]
    api.start(tests=tests, drill={"node": "a", "fault": "lost-write"})
    api.finish()

    specs = [pod["spec"] for pod in fleet.pods.values()]
    health, cuda, cpu = containers = [spec["containers"][0] for spec in specs]
    assert [container["image"].split(":")[0] for container in containers] == [
        "gpu-burnin/worker",
        "gpu-burnin/worker-cuda",
        "gpu-burnin/worker",
    ]
    assert not any("initContainers" in spec for spec in specs)
    assert all(container["env"] == [DRIVER] for container in containers)
    assert health["args"][:5] == ["health", "--devices", "8", "--timeout", "5m"]
    assert " ".join(cuda["args"][7:21]) == (
        "--devices 8 --kernels known-fp8,memory --load pulsed --memory-percent 50 --hang-timeout 2m "
        "--inject lost-write --timeout 17m"
    )
    assert "--devices" not in cpu["args"]


def test_resource_none_asks_for_no_device(api, fleet):
    fleet.add("a", gpus=0)
    pod = only_pod(api, fleet, nodes={"selector": {}, "resource": "none"}, tests=[hpl(1, problemSize=500)])

    [container] = pod["spec"]["containers"]
    assert container["image"].startswith("gpu-burnin/hpl-cpu:")
    assert container["args"][:5] == ["hpl", "--devices", "0", "--problem-size", "500"]
    assert container["resources"] == {}
    assert "env" not in container


@pytest.mark.parametrize(("level", "hpl_reason"), [("baseline", "Passed"), ("restricted", "WorkloadRefused")])
def test_what_pod_security_admits(api, fleet, level, hpl_reason):
    def enforce(value):
        api.patch(
            f"/api/v1/namespaces/{NAMESPACE}",
            {"metadata": {"labels": {"pod-security.kubernetes.io/enforce": value}}},
        )

    fleet.add("a")
    enforce(level)
    try:
        api.start(tests=[SDC, hpl(1)])
        api.finish()
    finally:
        enforce(None)

    assert [run["reason"] for run in api.results()["a"]["runs"]] == ["Passed", hpl_reason]


def test_pod_settings_add_up_and_stay_text(api, fleet):
    fleet.add("a", taints=[{"key": "team", "effect": "NoSchedule"}])
    tricky = 'a b; `reboot` "ü" \\ \''
    pod = only_pod(
        api,
        fleet,
        pod={
            "labels": {"team": "infra", "gpuburnin.io/run": "mine"},
            "tolerations": [{"key": "team", "operator": "Exists"}],
            "env": [{"name": "A", "value": "campaign"}, {"name": "B", "value": tricky}],
            "imagePullSecrets": [{"name": "ngc"}],
            "resources": {"limits": {"memory": "1Gi", GPU: 1}},
        },
        tests=[SDC | {"pod": {"env": [{"name": "A", "value": "test"}]}}],
    )

    [container] = pod["spec"]["containers"]
    assert container["env"] == [DRIVER, {"name": "A", "value": "test"}, {"name": "B", "value": tricky}]
    assert container["resources"]["limits"] == {"memory": "1Gi", GPU: "8"}
    assert pod["metadata"]["labels"]["team"] == "infra"
    assert pod["spec"]["imagePullSecrets"] == [{"name": "ngc"}]
