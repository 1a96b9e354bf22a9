"""`burnin doctor`: each fault is found, and its fix makes it go."""

import datetime
import json
import shlex

import pytest
import yaml

from support import mpi_operator
from support.api import LEASE, NODES, PODS, SDC, SECRETS, campaign_manifest, hpl
from support.common import FAILED, NAMESPACE, PENDING, TESTING, eventually
from support.image_index import ImageIndex

DAEMONSETS = "/apis/apps/v1/namespaces/default/daemonsets"
LEASES = LEASE.rsplit("/", 1)[0]
CRD = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
ENFORCE = "pod-security.kubernetes.io/enforce"


def hold_lease(api, name, minutes_ago=0):
    time = datetime.datetime.now(datetime.UTC) - datetime.timedelta(minutes=minutes_ago)
    spec = {"holderIdentity": "x", "leaseDurationSeconds": 60, "renewTime": f"{time:%Y-%m-%dT%H:%M:%S.%fZ}"}
    api.delete(f"{LEASES}/{name}")
    api.create(LEASES, {"metadata": {"name": name}, "spec": spec})


@pytest.fixture
def examine(api, cli):
    def examine(check, **spec):
        (cli.folder / "campaign.json").write_text(json.dumps(campaign_manifest(**spec)))
        code, output, errors = cli.call("doctor", "campaign.json", "-o", "json")
        answer = json.loads(output)
        assert (code, errors) == (int(answer["problems"] > 0), "")
        found = [each for each in answer["checks"] if each["check"] == check]
        assert all(each["fix"] for each in found if each["grade"] != "Ok")
        return found

    yield examine
    api.patch(f"/api/v1/namespaces/{NAMESPACE}", {"metadata": {"labels": {ENFORCE: None}}})
    api.delete(DAEMONSETS)
    api.delete(f"{LEASES}/mpi-operator")


def said(found):
    return "\n".join(f"{each['grade']}: {each['message']}" for each in found)


def test_a_sound_cluster_has_no_problem(api, fleet, operator, cli, examine):
    fleet.add("a", "b")
    text = cli.text("doctor")
    assert "Ok       Operator       running in namespace gpu-burnin" in text
    assert "Ok       Device plugin  16 nvidia.com/gpu allocatable" in text
    assert text.endswith("0 problems and 3 warnings for the acceptance profile on every GPU node\n")
    assert api.items(PODS) == []


def test_an_operator_that_is_down_or_has_old_crds(api, examine):
    hold_lease(api, "burnin-operator", minutes_ago=10)
    assert "Problem: Deployment gpu-burnin is not running" in said(examine("Operator"))
    path = f"{CRD}/burnincampaigns.gpuburnin.io"
    field = "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/warnings"
    versions = api.get(path)["spec"]["versions"]
    api.patch(path, [{"op": "remove", "path": field}], patch_type="json")
    try:
        assert said(examine("CRDs")) == "Problem: they are older than this program, and lack status.warnings"
    finally:
        api.patch(path, {"spec": {"versions": versions}})
    assert said(examine("CRDs")).startswith("Ok")


def test_nodes_that_would_not_be_tested(api, fleet, examine):
    assert said(examine("Nodes")) == "Problem: none would be tested"
    fleet.add("a", "b")
    fleet.add("no-plugin", gpus=0)
    fleet.add("short", gpus=7)
    fleet.add("withheld", offered=7)
    fleet.add("sliced", labels={"nvidia.com/gpu.product": "A100-MIG-1g.5gb"})
    fleet.add("theirs", taints=[{"key": "team", "value": "llm", "effect": "NoSchedule"}])
    assert said(examine("Device plugin")).splitlines() == [
        "Problem: no nvidia.com/gpu on 1 node (no-plugin)",
        "Warning: too few nvidia.com/gpu on 1 node (short), which would fail with MissingDevices",
        "Warning: the device plugin reports some nvidia.com/gpu as unhealthy on 1 node (withheld), "
        "which cannot pass",
    ]
    assert said(examine("Nodes", nodes={"names": ["sliced", "typo"]})).splitlines() == [
        "Problem: the cluster lacks 1 node (typo)",
        "Warning: 1 node (sliced) would be Untested",
    ]
    assert said(examine("Taints")) == "Problem: the taint team keeps the tests off 1 node (theirs)"
    assert said(examine("Taints", pod={"tolerations": [{"key": "team", "operator": "Exists"}]})).startswith(
        "Ok"
    )


def test_the_gpu_operator_has_to_tolerate_our_taints(api, examine):
    pod = {"containers": [{"name": "c", "image": "c"}], "tolerations": [{"key": PENDING}, {"key": FAILED}]}
    labels = {"app": "plugin"}
    spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
    api.create(DAEMONSETS, {"metadata": {"name": "nvidia-device-plugin-daemonset"}, "spec": spec})
    [found] = examine("GPU Operator")
    assert found["message"].endswith("default/nvidia-device-plugin-daemonset")
    assert found["fix"].startswith(f"tolerate {TESTING}, {FAILED} with")
    pod["tolerations"] = [{"key": key, "operator": "Exists"} for key in (TESTING, PENDING, FAILED)]
    api.patch(f"{DAEMONSETS}/nvidia-device-plugin-daemonset", {"spec": spec})
    assert said(examine("GPU Operator")).startswith("Ok")


def test_pull_secrets_pod_security_and_rdma(api, fleet, examine):
    def apply_fix(check, **spec):
        [found] = [each for each in examine(check, **spec) if each["grade"] == "Problem"]
        api.must_kubectl(*shlex.split(found["fix"])[1:])
        eventually(lambda: "Problem" not in said(examine(check, **spec)))
        return found["fix"]

    fleet.add("a", "b")
    assert "nvcr.io/nvidia/hpc-benchmarks" in said(examine("Pull secrets", tests=[hpl(1)]))
    assert "--docker-server=nvcr.io" in apply_fix(
        "Pull secrets", tests=[hpl(1)], pod={"imagePullSecrets": [{"name": "ngc"}]}
    )
    api.create(SECRETS, {"metadata": {"name": "plain"}})
    assert "of type Opaque" in said(examine("Pull secrets", pod={"imagePullSecrets": [{"name": "plain"}]}))

    rdma = {"tests": [hpl(2)], "pod": {"rdma": {"resource": "rdma/ib", "count": 8}}}
    api.patch(f"/api/v1/namespaces/{NAMESPACE}", {"metadata": {"labels": {ENFORCE: "restricted"}}})
    eventually(
        lambda: "Problem: a pod of hpl is refused" in said(examine("Pod admission", tests=[SDC, hpl(1)]))
    )
    assert said(examine("Pod admission")).startswith("Ok")
    assert apply_fix("Pod admission", tests=[hpl(1)]).endswith("=baseline")
    assert apply_fix("Pod admission", **rdma).endswith("=privileged")
    assert 'RuntimeClass "nvidia" not found' in said(
        examine("Pod admission", pod={"runtimeClassName": "nvidia"})
    )

    offer = {"status": {"capacity": {"rdma/ib": "8"}, "allocatable": {"rdma/ib": "8"}}}
    api.patch(f"{NODES}/a/status", offer)
    assert said(examine("RDMA", **rdma)).endswith("8 rdma/ib, which is not allocatable on 1 node (b)")
    api.patch(f"{NODES}/b/status", offer)
    assert said(examine("RDMA", **rdma)) == "Ok: on each node, a test requests 8 rdma/ib"
    assert said(examine("RDMA", tests=[hpl(2)])) == "Ok: on each node, a test requests 8 rdma/ib"


def test_the_mpi_operator_is_optional_but_has_to_work(api, examine):
    def mpi(**spec):
        return said(examine("MPI Operator", tests=[hpl(2)], **spec))

    assert mpi() == "Ok: not installed; groups run as Indexed Jobs"
    assert mpi(launcher="MPIJob").startswith("Problem: not installed")
    path = f"{CRD}/{mpi_operator.CRD_NAME}"
    api.create(CRD, yaml.load(mpi_operator.crd().read_text(), yaml.CSafeLoader))
    try:
        assert "nothing renews the lease" in mpi()
        hold_lease(api, "mpi-operator")
        assert mpi().startswith("Ok: serves v2beta1")
        field = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/launcherCreationPolicy"
        api.patch(path, [{"op": "remove", "path": field}], patch_type="json")
        assert mpi() == "Problem: it is too old: its MPIJob has no launcherCreationPolicy"
        api.patch(
            path, [{"op": "replace", "path": "/spec/versions/0/served", "value": False}], patch_type="json"
        )
        assert "does not serve v2beta1" in mpi()
    finally:
        api.delete(path)
        eventually(lambda: api.get(path) is None)


def test_a_check_that_is_not_permitted_is_no_pass(plane, fleet, cli, tmp_path):
    fleet.add("a")
    kubeconfig = plane.write_kubeconfig(tmp_path / "limited", {"token": plane.operator_token()})
    code, output, errors = cli.call("doctor", "--kubeconfig", kubeconfig)
    assert (code, errors.count("\n")) == (2, 1)
    assert "Unknown  CRDs" in output
    assert "Ok       Device plugin" in output


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("rdma-shared-dp-ds", "NicClusterPolicy"),
        ("aws-efa-k8s-device-plugin", "chart aws-efa-k8s-device-plugin"),
        ("nvidia-dra-driver-gpu-kubelet-plugin", "kubeletPlugin.tolerations"),
    ],
)
def test_plugins_of_adapters_and_claims_have_to_tolerate_our_taints(api, examine, name, setting):
    api.create(DAEMONSETS, workload(name, {"name": "plugin", "image": "plugin"}))
    [found] = examine("GPU Operator")
    assert (found["grade"], setting in found["fix"]) == ("Problem", True)


def workload(name, container):
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container]}}
    return {
        "metadata": {"name": name},
        "spec": {"selector": {"matchLabels": {"app": name}}, "template": template},
    }


def test_cluster_autoscaler_has_to_pass_over_our_taints(api, examine):
    path = "/apis/apps/v1/namespaces/default/deployments"
    container = {"name": "ca", "image": "registry.example/autoscaling/cluster-autoscaler:v1.34.0"}
    assert said(examine("Autoscaler")).startswith("Ok")
    api.create(path, workload("ca", container))
    try:
        [found] = examine("Autoscaler")
        assert found["grade"] == "Problem"
        flags = [word.rstrip(",") for word in found["fix"].split() if word.startswith("--status-taint=")]
        api.request("PUT", f"{path}/ca", workload("ca", container | {"args": flags}))
        assert said(examine("Autoscaler")) == "Ok: cluster-autoscaler ignores gpu-burnin's taints"
    finally:
        api.delete(path)


def test_images_are_compared_with_the_nodes_architecture(api, fleet, cli, examine):
    fleet.add("grace", labels={"kubernetes.io/arch": "arm64"})
    with ImageIndex({"both": ["amd64", "arm64"], "intel": ["amd64"]}) as registry:
        trust = cli.folder / ".config/containers/registries.conf"
        trust.parent.mkdir(parents=True)
        trust.write_text(f'[[registry]]\nlocation = "{registry.address}"\ninsecure = true\n')
        cli.options["env"] |= {
            "HOME": str(cli.folder),
            "XDG_RUNTIME_DIR": str(cli.folder),
        }
        names = ["both", "intel", "absent"]
        tests = [{"name": name, "hpl": {"image": f"{registry.address}/{name}:1"}} for name in names]
        found = [each for each in examine("Architecture", tests=tests) if registry.address in each["message"]]
    assert [each["grade"] for each in found] == ["Warning", "Problem"], found
    assert "/intel:1 has no build for arm64, which 1 node (grace) need" in found[1]["message"]


def test_a_driver_too_old_for_the_training_image_is_a_problem(api, fleet, examine):
    for name, driver in {"old": "570.86.15", "new": "580.65.06"}.items():
        fleet.add(name, labels={"nvidia.com/cuda.driver-version.full": driver})
    fleet.add("unlabelled")
    [found] = examine("Driver", profile="acceptance", tests=None)

    assert found["grade"] == "Problem"
    assert found["message"].endswith("needs driver 580 or later, unlike that of 1 node (old)")
    assert examine("Driver", tests=[{"name": "own", "training": {"image": "example.com/torch:cu12"}}]) == []


def test_a_misspelt_limit_is_a_problem(api, fleet, examine):
    fleet.add("a")
    tests = [hpl(1) | {"limits": [{"measurement": "gflopPerNode", "min": 1}]}]
    assert said(examine("Campaign", tests=tests)).endswith("did you mean gflopsPerNode?")


def test_the_holds_of_a_deleted_campaign_are_named(api, fleet, examine):
    fleet.add("a", taints=[{"key": PENDING, "effect": "NoSchedule"}])
    api.patch(f"{NODES}/a", {"metadata": {"annotations": {"gpuburnin.io/held-by": "hall"}}})
    [found] = examine("Holds")
    assert "hall" in found["message"]
    assert f"{PENDING}-" in found["fix"]
