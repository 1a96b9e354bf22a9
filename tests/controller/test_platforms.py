"""Each platform's nodes drive plan, doctor and the operator, and the pods are held against its samples."""

import json

import pytest
import yaml

from support import dra
from support.api import CAMPAIGNS, PODS, SDC, SECRETS, SERVICES, campaign_manifest, condition, hpl
from support.common import CHART, NAMESPACE, ROOT, eventually, run
from support.fleet import CORRUPTS, GPU, PASSES, label_of, node_of, run_groups

PLATFORMS = yaml.safe_load((ROOT / "tests/fixtures/platforms.yaml").read_text())
CLIQUE = "nvidia.com/gpu.clique"
ENFORCE = "pod-security.kubernetes.io/enforce"
PASSED = "Passed/AllTestsPassed"
PREFIXED = "status-taint.cluster-autoscaler.kubernetes.io/gpuburnin-"


def add_nodes(fleet, platform):
    taints = [taint | {"effect": "NoSchedule"} for taint in platform.get("taints", [])]
    cliques = platform.get("cliques")
    for i in range(2 * (cliques or 1)):
        labels = platform["labels"] | ({CLIQUE: f"clique{i // 2}"} if cliques else {})
        fleet.add(
            f"n{i}", gpus=platform.get("gpus", 8), labels=labels, offers=platform["offers"], taints=taints
        )
    run_groups(fleet, lambda pod: PASSES)


def example(name):
    return yaml.safe_load((ROOT / f"examples/platforms/{name}.yaml").read_text())


def problems(cli, manifest):
    (cli.folder / "campaign.json").write_text(json.dumps(manifest))
    checks = json.loads(cli.call("doctor", "campaign.json", "-o", "json")[1])["checks"]
    return [check for check in checks if check["grade"] == "Problem"]


def container_of(pod):
    return pod["spec"]["containers"][0]


def in_groups(fleet, test):
    return [
        pod for pod in fleet.pods.values() if label_of(pod, "test") == test and "subdomain" in pod["spec"]
    ]


@pytest.mark.parametrize("name", PLATFORMS)
def test_a_selector_and_a_profile_give_a_plan_or_one_request(api, fleet, driver, start_operator, cli, name):
    platform = PLATFORMS[name]
    add_nodes(fleet, platform)
    if "cliques" in platform:
        driver.serve_domains()
    start_operator().wait_until_working()
    manifest = example(name)
    manifest["spec"].pop("pod", None)
    asked = [each["fix"] for each in problems(cli, manifest)]
    assert [platform["request"] in fix for fix in asked] == [True] * ("request" in platform)

    (cli.folder / "example.json").write_text(json.dumps(example(name)))
    plan = cli.json("plan", "example.json", "--kubeconfig", api.kubeconfig)
    tests = {each["test"] for each in plan["rounds"] if each["groupSize"] > 1}
    assert tests == {"rdma", "nccl", "hpl-ladder"} | ({"nvlink"} if "cliques" in platform else set())


@pytest.mark.parametrize("name", PLATFORMS)
def test_the_pods_ask_for_what_the_platforms_samples_do(api, fleet, driver, start_operator, name):
    platform = PLATFORMS[name]
    add_nodes(fleet, platform)
    if "cliques" in platform:
        driver.serve_domains()
        for i in range(4):
            driver.publish(f"n{i}", 1, dra.CHANNEL_DRIVER, "channel")
    start_operator(start_grace="60s").wait_until_working()
    manifest = example(name)
    manifest["spec"]["profile"] = "quick"
    api.create(CAMPAIGNS, manifest)
    assert api.finish(name, timeout=180)["phase"] == "Passed"

    pods = in_groups(fleet, "nccl")
    assert pods
    for pod in pods:
        wanted = {GPU: platform.get("gpus", 8)} | platform["asks"]
        assert container_of(pod)["resources"]["limits"] == {key: str(value) for key, value in wanted.items()}
        assert container_of(pod)["securityContext"]["capabilities"]["add"] == ["IPC_LOCK", "SYSLOG"]
        assert "--needs-rdma" in container_of(pod)["args"]
        assert set(platform.get("annotations", [])) <= pod["metadata"]["annotations"].keys()
    within = in_groups(fleet, "nvlink")
    assert len(within) == 2 * len(driver.domains) == 2 * platform.get("cliques", 0)
    for pod in within:
        domain = driver.domains[label_of(pod, "run")]
        [claim] = pod["spec"]["resourceClaims"]
        assert domain == {
            "numNodes": 2,
            "channel": {"resourceClaimTemplate": {"name": claim["resourceClaimTemplateName"]}},
        }
        assert container_of(pod)["resources"]["claims"] == [{"name": claim["name"]}]
        assert "--nvlink require" in " ".join(container_of(pod)["args"])
    assert api.items(dra.DOMAINS) == []


def test_gke_without_its_networks_never_passes(api, fleet, operator):
    add_nodes(fleet, PLATFORMS["gke"])
    api.start(tests=[SDC, hpl(2)])
    assert "networking.gke.io/interfaces" in condition({"status": api.finish()}, "Complete")["message"]
    assert set(api.verdicts().values()) == {"Untested/FabricOutOfReach"}


def test_cliques_without_compute_domains_are_a_problem(api, fleet, operator, cli):
    add_nodes(fleet, PLATFORMS["nvl72"])
    assert [each["check"] for each in problems(cli, example("nvl72"))] == ["NVLink"]


def test_pod_security_is_told_before_anything_runs(api, fleet, operator):
    add_nodes(fleet, PLATFORMS["aks"])
    namespace = f"/api/v1/namespaces/{NAMESPACE}"
    api.patch(namespace, {"metadata": {"labels": {ENFORCE: "baseline"}}})
    try:
        probe = {
            "metadata": {"name": "probe"},
            "spec": {"hostPID": True, "containers": [{"name": "c", "image": "i"}]},
        }
        eventually(lambda: api.request("POST", PODS + "?dryRun=All", probe, tolerate=[403]) is None)
        api.start(tests=[SDC, hpl(2)])
        api.finish()
    finally:
        api.patch(namespace, {"metadata": {"labels": {ENFORCE: None}}})
    assert set(api.verdicts().values()) == {"Untested/PodSecurityForbids"}
    assert (
        f"kubectl label --overwrite namespace {NAMESPACE} {ENFORCE}=privileged"
        in api.results()["n0"]["message"]
    )
    assert fleet.pods == {}


@pytest.mark.xdist_group("mpi-operator")
def test_the_launcher_takes_no_adapters_networks_or_sidecars(api, fleet, mpi_controller, operator):
    add_nodes(fleet, PLATFORMS["bare-metal"])
    networks = {"k8s.v1.cni.cncf.io/networks": "rail0"}
    api.start(
        tests=[hpl(2)], pod={"annotations": networks, "sidecars": [{"name": "helper", "image": "helper"}]}
    )
    job = eventually(lambda: api.items(f"/apis/kubeflow.org/v2beta1/namespaces/{NAMESPACE}/mpijobs"))[0]
    assert job["spec"]["runPolicy"]["schedulingPolicy"] == {"minAvailable": 2}
    assert api.finish()["phase"] == "Passed"
    for pod in fleet.pods.values():
        is_worker = label_of(pod, "role") == "node"
        sidecars = [
            each["name"] for each in pod["spec"]["initContainers"] if each.get("restartPolicy") == "Always"
        ]
        assert sidecars == ["helper"] * is_worker
        assert (networks.items() <= pod["metadata"]["annotations"].items()) == is_worker
        assert ("rdma/rdma_shared_device_a" in container_of(pod)["resources"].get("limits", {})) == is_worker


def test_a_service_and_a_secret_do_not_outlive_a_job_that_somebody_deleted(api, fleet, operator):
    fleet.add("a", "b")
    fleet.hang()
    api.start(tests=[hpl(2)])
    eventually(lambda: len(api.running()) == 2)
    [first] = [each["metadata"]["name"] for each in api.items(SECRETS)]
    api.must_kubectl("delete", "job", "-n", NAMESPACE, first, "--wait=false")
    eventually(lambda: not api.get(f"{SERVICES}/{first}") and not api.get(f"{SECRETS}/{first}"))
    run_groups(fleet, lambda pod: PASSES)
    assert api.finish()["phase"] == "Passed"


def test_prefixed_taints_reserve_quarantine_and_release(api, fleet, start_operator, cli):
    start_operator(autoscaler_taints="true").wait_until_working()
    fleet.add("a", "b")
    reserved = set()
    fleet.behave = lambda pod: (
        reserved.update(api.tainted(PREFIXED + "testing")) or (CORRUPTS if node_of(pod) == "b" else PASSES)
    )
    api.start()
    api.finish()
    assert reserved == {"a", "b"}
    assert (api.quarantined(), api.tainted(PREFIXED + "failed")) == ({}, {"b": "DataCorruption"})
    cli.text("release", "b", "--reason", "replaced")
    assert api.node("b")["spec"].get("taints", []) == []


def test_openshift_gets_an_account_with_an_scc_and_no_fixed_user(api, fleet, start_operator):
    chart = run(
        "helm", "template", "gpu-burnin", CHART, "-n", NAMESPACE, "--api-versions=security.openshift.io/v1"
    )
    by_name = {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(chart) if each}
    binding = by_name["RoleBinding", "gpu-burnin-tests-scc"]
    operator = by_name["Deployment", "gpu-burnin"]["spec"]["template"]["spec"]
    assert "runAsUser" not in json.dumps(operator)
    [account] = [subject["name"] for subject in binding["subjects"]]
    assert f"--service-account={account}" in operator["containers"][0]["args"]
    api.must_kubectl("apply", "-f", "-", stdin=by_name["ServiceAccount", account])
    start_operator(service_account=account).wait_until_working()
    fleet.add("a", "b")
    run_groups(fleet, lambda pod: PASSES)
    api.create(CAMPAIGNS, campaign_manifest(tests=[SDC, hpl(2)]))
    api.finish()
    assert {pod["spec"]["serviceAccountName"] for pod in fleet.pods.values()} == {account}
    assert set(api.verdicts().values()) == {PASSED}


def test_a_wait_for_another_scheduler_is_no_fault(api, fleet, operator):
    fleet.add("a")
    api.start(nodes={"selector": {}, "waitTimeout": "2s"}, pod={"schedulerName": "volcano"})
    api.finish()
    assert api.verdicts() == {"a": "Untested/Queued"}
    assert "waits for the scheduler volcano" in api.results()["a"]["message"]
