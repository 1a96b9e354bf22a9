"""Real kubelets, images, workers and HPL, under the chart."""

import base64
import json
import subprocess

import pytest

from support import mpi_operator
from support.api import CONFIGMAPS, EVENTS, JOBS, MPIJOBS, NODES, PODS, SDC, condition, hpl, on_cpus
from support.common import NAMESPACE, ROOT, eventually, parse_metrics

PASSED = "Passed/AllTestsPassed"
PATIENCE = 420
NO_GLIBC = "gpu-burnin/no-glibc:0.1.0"


def hpl_speeds(result):
    measurements = [m for m in result["measurements"] if (m["test"], m["name"]) == ("hpl", "gflopsPerNode")]
    return {m["groupSize"]: m["value"] for m in measurements}


def offer(api, nodes, resource):
    for node in nodes:
        api.patch(f"{NODES}/{node}/status", {"status": {"capacity": {resource: "2"}}})
    eventually(lambda: all(resource in api.node(node)["status"]["allocatable"] for node in nodes))


def operator_pod(api):
    [pod] = api.items(PODS + "?labelSelector=app.kubernetes.io/name=gpu-burnin")
    return pod["metadata"]


def assert_demo_outcome(api):
    assert api.finish("demo", PATIENCE)["phase"] == "Failed"
    results = api.results("demo")
    healthy = ["node1", "node2", "node4"]
    assert api.verdicts("demo") == dict.fromkeys(healthy, PASSED) | {"node3": "Failed/DataCorruption"}
    assert api.quarantined() == {"node3": "DataCorruption"}
    finding = results["node3"]["findings"][0]
    assert finding["device"] in [device["name"] for device in results["node3"]["devices"]]
    assert {"kernel", "seed", "place", "flippedBits", "replay"} <= finding["details"].keys()
    for node in healthy:
        speeds = hpl_speeds(results[node])
        assert sorted(speeds) == [1, 2]
        assert min(speeds.values()) > 0
    api.wait_until_clean()


def test_the_demo_under_the_mpi_operator(api):
    mpi_operator.program()
    api.must_kubectl("apply", "-f", ROOT / "examples/demo.yaml")
    eventually(lambda: api.items(MPIJOBS), PATIENCE)

    assert_demo_outcome(api)
    proxy = f"/api/v1/namespaces/{NAMESPACE}/services/gpu-burnin:metrics/proxy/metrics"
    metrics = parse_metrics(api.must_kubectl("get", "--raw", proxy))
    assert metrics['gpuburnin_node_quarantined{node="node3",reason="DataCorruption"}'] == 1
    assert any(event["reason"] == "Quarantined" for event in api.items(EVENTS))


def test_a_drilled_device_is_named_with_a_command_that_replays_it(api):
    drill = {"node": "node2", "fault": "one-unit"}
    tests = [{"name": "health", "health": {}}, SDC]
    api.start(nodes=on_cpus("node1", "node2", "node4"), drill=drill, tests=tests)

    assert api.finish(timeout=PATIENCE)["phase"] == "Failed"
    assert api.verdicts() == {"node1": PASSED, "node2": "Failed/DataCorruption", "node4": PASSED}
    results = api.results()
    [finding] = [finding for finding in results["node2"]["findings"] if finding["reason"] == "DataCorruption"]
    # Too much for the termination message, so these came from the pod's log.
    assert {m["name"] for m in results["node1"]["measurements"] if "device" in m} >= {"gopsShuffle"}

    program, *arguments = finding["details"]["replay"].split()
    replayed = subprocess.run([ROOT / "build/bin" / program, *arguments], capture_output=True, check=False)
    again = json.loads(replayed.stdout.splitlines()[-1])["findings"][0]
    assert (again["device"], again["details"]) == (finding["device"], finding["details"])


def test_the_cuda_image_loads_its_back_end_and_finds_no_driver(cluster, api):
    cluster.control("load-on", "node1", ROOT / "build/images/worker-cuda.tar")
    offer(api, ["node1"], "example.com/gpu")
    api.start(nodes={"names": ["node1"], "resource": "example.com/gpu"}, tests=[SDC])

    assert api.finish(timeout=PATIENCE)["phase"] == "Inconclusive"
    assert api.verdicts() == {"node1": "Inconclusive/BackendUnavailable"}
    assert "no NVIDIA driver was found" in api.results()["node1"]["message"]


def test_one_node_as_an_mpijob(api):
    mpi_operator.program()
    api.start(nodes=on_cpus("node1"), launcher="MPIJob", tests=[SDC, hpl(1, problemSize=1000)])

    assert api.finish(timeout=PATIENCE)["phase"] == "Passed"


@pytest.mark.parametrize("launcher", ["Auto", "Job"])
def test_the_gpu_path_with_a_stand_in_for_nvml(api, launcher):
    """Two "GPUs" on each of three nodes: HPL is sized from their memory, and computes on the CPUs."""
    nodes = ["node1", "node2", "node4"]
    offer(api, nodes, "example.com/gpu")
    api.delete(f"{CONFIGMAPS}/driver")
    library = (ROOT / "build/tests/nvml/libnvidia-ml.so.1").read_bytes()
    api.create(
        CONFIGMAPS,
        {
            "metadata": {"name": "driver"},
            "data": {"gpus": "16 16"},
            "binaryData": {"libnvidia-ml.so.1": base64.b64encode(library).decode()},
        },
    )
    driver = {
        "volumes": [{"name": "driver", "configMap": {"name": "driver"}}],
        "volumeMounts": [{"name": "driver", "mountPath": "/usr/local/nvidia/lib64"}],
        "env": [{"name": "STAND_IN_GPUS", "value": "/usr/local/nvidia/lib64/gpus"}],
    }
    # The nodes share their CPUs, so their speeds cannot be compared.
    test = hpl(1, 3, image="gpu-burnin/hpl-cpu:0.1.0", blockSize=128) | {"limits": []}
    api.start(
        nodes={"names": nodes, "resource": "example.com/gpu"}, launcher=launcher, pod=driver, tests=[test]
    )

    assert api.finish(timeout=PATIENCE)["phase"] == "Passed"
    alone, together = (run["parameters"] for run in api.results()["node1"]["runs"])
    for run in (alone, together):
        assert [run.pop(f"rank{rank}").split()[:2] for rank in (0, 1)] == [["gpu", "0"], ["gpu", "1"]]
        assert "sha256:" in run.pop("image")
    # A quarter of each small card's 16 MiB holds the matrix.
    assert alone == {"n": "1024", "nb": "128", "p": "2", "q": "1"}
    assert together == {"n": "1664", "nb": "128", "p": "3", "q": "2"}


def test_the_demo_without_the_mpi_operator_and_with_the_operator_killed(cluster, api):
    cluster.control("mpi-operator", "off")
    api.must_kubectl("apply", "-f", ROOT / "examples/demo.yaml")
    eventually(api.quarantined, PATIENCE)
    victim = operator_pod(api)
    assert "completionTime" not in api.status("demo")
    api.delete(f"{PODS}/{victim['name']}", gracePeriodSeconds=0)
    eventually(
        lambda: api.items(JOBS + "?labelSelector=app.kubernetes.io/managed-by=burnin-operator"), PATIENCE
    )

    assert_demo_outcome(api)
    assert operator_pod(api)["uid"] != victim["uid"]

    for node in ("node3", "node4"):
        spec = {
            "nodeSelector": {"kubernetes.io/hostname": node},
            "terminationGracePeriodSeconds": 0,
            "containers": [{"name": "job", "image": "localhost/pause:1"}],
        }
        api.create(PODS, {"metadata": {"name": f"on-{node}"}, "spec": spec})
    eventually(lambda: api.get(f"{PODS}/on-node4")["status"]["phase"] == "Running")
    refusal = eventually(lambda: condition(api.get(f"{PODS}/on-node3"), "PodScheduled"))
    assert refusal["status"] == "False"
    assert "untolerated taint" in refusal["message"]
    api.must_kubectl("-n", NAMESPACE, "delete", "pod", "on-node3", "on-node4")


def test_bad_input_is_inconclusive_and_taints_nothing(api):
    garble = {
        "volumes": [{"name": "fake", "configMap": {"name": "garbler", "defaultMode": 0o555}}],
        "volumeMounts": [{"name": "fake", "mountPath": "/burnin/bin"}],
    }
    script = '#!/bin/sh\necho \'{"schema": 1, "verdict": "Fail\' >/dev/termination-log\nexit 1\n'
    api.create(
        CONFIGMAPS,
        {"metadata": {"name": "garbler"}, "data": {"burnin-worker": script}},
    )
    api.start("nothing", nodes={"selector": {"matchLabels": {"hall": "typo"}}})
    api.start("pull", nodes=on_cpus("node1"), tests=[hpl(1, image="localhost:1/absent:1")])
    api.start("huge", nodes=on_cpus("node2"), pod={"resources": {"requests": {"memory": "100Ti"}}})
    api.start("garbled", nodes=on_cpus("node3"), pod=garble)
    api.start("no-gpus", nodes={"names": ["node4"]}, tests=[hpl(1)])

    for name, reason, cause in [
        ("nothing", "NoNodesSelected", "matches no node"),
        ("pull", "ImagePullFailed", "localhost:1/absent:1"),
        ("huge", "Unschedulable", "Insufficient memory"),
        ("garbled", "GarbledResult", "not a JSON object"),
        ("no-gpus", "NoDevices", "nvidia.com/gpu"),
    ]:
        status = api.finish(name, PATIENCE)
        complete = condition({"status": status}, "Complete")
        assert (status["phase"], complete["reason"]) == ("Inconclusive", reason)
        assert cause in complete["message"]
    assert api.quarantined() == {}
    assert api.leftovers() == []


def test_the_worker_looks_for_nvml_in_an_image_without_glibc(api):
    offer(api, ["node1"], "example.com/gpu")
    api.start(nodes={"names": ["node1"], "resource": "example.com/gpu"}, tests=[hpl(1, image=NO_GLIBC)])
    api.finish(timeout=PATIENCE)

    assert api.verdicts() == {"node1": "Inconclusive/NvmlUnavailable"}


def test_a_broken_image_taints_nothing(api):
    """It lacks one test's program, and the other's crashes on every node."""
    nodes = ["node1", "node2", "node3", "node4"]
    crashes = {
        "name": "crashes",
        "custom": {"image": NO_GLIBC, "command": ["busybox", "false"], "pass": ["OK"]},
    }
    quarantines = [api.events(node).count("Quarantined") for node in nodes]
    api.start(nodes=on_cpus(*nodes), tests=[hpl(1, image=NO_GLIBC), crashes])

    assert api.finish(timeout=PATIENCE)["phase"] == "Inconclusive"
    reasons = {node: [run["reason"] for run in result["runs"]] for node, result in api.results().items()}
    assert reasons == dict.fromkeys(nodes, ["ToolMissing", "ToolFailed"])
    assert api.quarantined() == {}
    assert [api.events(node).count("Quarantined") for node in nodes] == quarantines


def test_a_ladder_of_hpl_runs(api):
    nodes = ["node1", "node2", "node3", "node4"]
    ladder = {"name": "hpl", "hpl": {"problemSize": 400, "blockSize": 100}, "groups": {"pattern": "Ladder"}}
    api.start(nodes=on_cpus(*nodes), tests=[ladder])

    assert api.finish(timeout=PATIENCE)["summary"]["passed"] == 4
    for node, result in api.results().items():
        speeds = hpl_speeds(result)
        assert sorted(speeds) == [1, 2, 4]
        assert min(speeds.values()) > 0
        alone, _, whole = (
            int(run["parameters"]["p"]) * int(run["parameters"]["q"]) for run in result["runs"]
        )
        assert whole == 4 * alone
        assert sorted([node, *result["runs"][-1]["partners"]]) == nodes
    api.wait_until_clean()
