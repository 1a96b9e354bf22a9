"""The pods of nccl, dcgm and custom, and the network settings, as the API server accepts them."""

import pytest
from controller.test_groups import launcher  # noqa: F401

from support.api import NODES, SDC
from support.fleet import GPU, PASSES, label_of, node_of, run_groups

RDMA = "rdma/ib"
AMD = "amd.com/gpu"
NETWORK = {"rdma": {"resource": RDMA, "count": 2}, "sharedMemory": "16Gi", "hostNetwork": True}
CUSTOM = {"image": "burn:1", "command": ["burn", "$(BURNIN_NODE)", "$$"], "pass": ["OK$"]}
on_one_mpi_operator = pytest.mark.xdist_group("mpi-operator")


def add_nodes(api, fleet, *names):
    fleet.add(*names)
    offered = {RDMA: "2", AMD: "4"}
    for name in names:
        api.patch(f"{NODES}/{name}/status", {"status": {"capacity": offered, "allocatable": offered}})


def pods_of(api, fleet, **spec):
    api.start(**spec)
    assert api.finish()["phase"] == "Passed"
    return list(fleet.pods.values())


def container_of(pod):
    return pod["spec"]["containers"][0]


def words_of(pod):
    return " ".join(container_of(pod)["args"])


def test_dcgm_runs_as_root_in_the_charts_image(api, fleet, operator):
    fleet.add("a")
    [pod] = pods_of(api, fleet, tests=[{"name": "dcgm", "dcgm": {}}])

    assert container_of(pod)["image"].startswith("nvcr.io/nvidia/cloud-native/dcgm:")
    assert container_of(pod)["securityContext"] == {"runAsUser": 0, "capabilities": {"add": ["SYS_ADMIN"]}}
    assert words_of(pod).startswith("dcgm --devices 8 --level 2 ")


def test_a_users_command_keeps_its_text_and_its_images_user(api, fleet, operator):
    fleet.add("a")
    [pod] = pods_of(api, fleet, tests=[{"name": "x", "custom": CUSTOM, "devices": {"count": 2}}])

    assert words_of(pod).startswith(
        "custom --devices 8 --arg burn --arg $$(BURNIN_NODE) --arg $$$$ --pass OK$$ --pick 2 --policy pack "
    )
    assert not container_of(pod).get("securityContext")
    [node] = [variable for variable in container_of(pod)["env"] if variable["name"] == "BURNIN_NODE"]
    assert node["valueFrom"]["fieldRef"]["fieldPath"] == "spec.nodeName"


def test_a_test_overrides_the_campaigns_network_and_sdc_ignores_it(api, fleet, operator):
    add_nodes(api, fleet, "a")
    own = {
        "plain": {"rdma": {"count": 0}, "hostNetwork": False},
        "unlimited": {"lockMemory": False},
        "locked": {"securityContext": {"capabilities": {"add": ["SYS_NICE"]}}},
    }
    tests = [SDC, *({"name": name, "custom": CUSTOM, "pod": pod} for name, pod in own.items())]
    pods = {label_of(pod, "test"): pod for pod in pods_of(api, fleet, pod=NETWORK, tests=tests)}

    def having(trait):
        return {name for name, pod in pods.items() if trait(pod)}

    assert len(pods) == 4
    with_rdma = {"unlimited", "locked"}
    assert having(lambda pod: RDMA in container_of(pod)["resources"]["limits"]) == with_rdma
    for need in ("--needs-rdma", "--needs-locked-memory"):
        assert having(lambda pod, need=need: need in words_of(pod)) == with_rdma
    assert having(lambda pod: pod["spec"].get("hostNetwork")) == with_rdma
    assert having(lambda pod: "--needs-shared-memory 16Gi" in words_of(pod)) == set(own)
    assert having(lambda pod: "--needs-port" in words_of(pod)) == set()
    assert not container_of(pods["unlimited"]).get("securityContext")
    assert container_of(pods["locked"])["securityContext"] == {
        "runAsUser": 0,
        "capabilities": {"add": ["SYS_NICE", "IPC_LOCK", "SYSLOG"]},
    }


@on_one_mpi_operator
def test_a_groups_nodes_get_the_network_and_a_launcher_takes_none(api, fleet, launcher):  # noqa: F811
    add_nodes(api, fleet, "a", "b")
    run_groups(fleet, lambda pod: PASSES)
    pods = pods_of(api, fleet, pod=NETWORK, tests=[{"name": "nccl", "nccl": {}, "groups": {"sizes": [2]}}])

    launchers = [pod for pod in pods if label_of(pod, "role") == "launcher"]
    nodes = [pod for pod in pods if pod not in launchers]
    assert ({node_of(pod) for pod in nodes}, len(launchers)) == ({"a", "b"}, int(launcher == "MPIJob"))
    [port] = {words_of(pod).split("--ssh-port ")[1].split()[0] for pod in pods}
    network = f"--needs-rdma --fabric some --ssh-port {port}"
    for pod in nodes:
        assert (pod["spec"]["hostNetwork"], pod["spec"]["dnsPolicy"]) == (True, "ClusterFirstWithHostNet")
        assert container_of(pod)["resources"]["limits"] == {GPU: "8", RDMA: "2"}
        assert {"medium": "Memory", "sizeLimit": "16Gi"} in [
            v.get("emptyDir") for v in pod["spec"]["volumes"]
        ]
        assert words_of(pod).endswith(
            f"{network} --needs-locked-memory --needs-shared-memory 16Gi --needs-port {port} --kernel-log"
        )
    for pod in launchers:
        assert "hostNetwork" not in pod["spec"]
        assert "limits" not in container_of(pod)["resources"]
        assert words_of(pod).endswith(network)


@on_one_mpi_operator
def test_no_pod_of_a_group_asks_nvml_about_other_makers_devices(api, fleet, launcher):  # noqa: F811
    add_nodes(api, fleet, "a", "b")
    run_groups(fleet, lambda pod: PASSES)
    test = {"name": "x", "custom": CUSTOM | {"mpi": {}}, "groups": {"sizes": [2]}}
    pods = pods_of(api, fleet, nodes={"selector": {}, "resource": AMD}, tests=[test])

    assert all(" --devices 0 " in words_of(pod) for pod in pods)
    assert all("--other-devices 4" in words_of(pod) for pod in pods if label_of(pod, "role") != "node")
    with_devices = [
        pod for pod in pods if container_of(pod)["resources"].get("limits") == {AMD: "4", RDMA: "2"}
    ]
    assert {node_of(pod) for pod in with_devices} == {"a", "b"}
