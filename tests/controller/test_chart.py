import re
import subprocess

import pytest
import yaml

from support.common import CHART, NAMESPACE, PENDING, TESTING, run
from support.operator import PROGRAM


def render(*settings):
    text = run("helm", "template", "gpu-burnin", CHART, *(f"--set={setting}" for setting in settings))
    return {manifest["kind"]: manifest for manifest in yaml.safe_load_all(text) if manifest}


def images(*settings):
    [container] = render(*settings)["Deployment"]["spec"]["template"]["spec"]["containers"]
    return [container["image"], *re.findall(r"-image=(\S+)", " ".join(container["args"]))]


def test_the_default_images_are_the_operators_own():
    version = run(PROGRAM, "--version").strip()
    own, *workloads = images()

    assert own == f"gpu-burnin/operator:{version}"
    assert all(image in run(PROGRAM, "--help") for image in workloads)


def test_metrics_can_be_kept_to_prometheus(api):
    assert "NetworkPolicy" not in render()
    manifests = render("metrics.allowFrom[0].namespaceSelector.matchLabels.team=monitoring")
    policy = manifests["NetworkPolicy"]
    pod = manifests["Deployment"]["spec"]["template"]

    api.must_kubectl("create", "--dry-run=server", "-f", "-", stdin=yaml.safe_dump(policy))
    assert policy["spec"]["podSelector"]["matchLabels"].items() <= pod["metadata"]["labels"].items()
    assert policy["spec"]["ingress"] == [
        {
            "from": [{"namespaceSelector": {"matchLabels": {"team": "monitoring"}}}],
            "ports": [{"port": pod["spec"]["containers"][0]["ports"][0]["name"]}],
        }
    ]


def test_a_mirror_replaces_every_registry():
    assert [image.rsplit(":", 1)[0] for image in images("global.imageRegistry=mirror.test:5000/ai/")] == [
        f"mirror.test:5000/ai/{name}"
        for name in (
            "gpu-burnin/operator",
            "nvidia/cloud-native/dcgm",
            "nvidia/hpc-benchmarks",
            "gpu-burnin/hpl-cpu",
            "gpu-burnin/tools",
            "gpu-burnin/training",
            "gpu-burnin/training-cpu",
            "gpu-burnin/worker",
            "gpu-burnin/worker-cuda",
        )
    ]


def test_pull_secrets_reach_the_operator_and_the_workloads():
    pod = render("imagePullSecrets[0].name=ngc")["Deployment"]["spec"]["template"]["spec"]

    assert pod["imagePullSecrets"] == [{"name": "ngc"}]
    assert "--image-pull-secret=ngc" in pod["containers"][0]["args"]


@pytest.mark.parametrize(("setting", "budget"), [("3", 3), ("0", 0), ("50%", 4), (None, 2)])
def test_the_guards_values_reach_the_operator(fleet, start_operator, setting, budget):
    settings = ["outageGrace=90s", *([f"quarantineBudget={setting}"] if setting else [])]
    [container] = render(*settings)["Deployment"]["spec"]["template"]["spec"]["containers"]
    flags = dict(argument.removeprefix("--").split("=", 1) for argument in container["args"])
    fleet.add(*"abcdefgh")
    operator = start_operator(**{name: flags[name] for name in ("quarantine-budget", "outage-grace")})

    assert flags["outage-grace"] == "90s"
    assert operator.wait_until_working().metrics()["gpuburnin_quarantine_budget"] == budget


def test_the_operator_can_start_on_a_node_that_only_it_can_free():
    tolerations = render()["Deployment"]["spec"]["template"]["spec"]["tolerations"]

    assert {toleration["key"] for toleration in tolerations} == {TESTING, PENDING}


def test_the_service_monitor_is_optional_and_selects_the_service():
    manifests = render("metrics.serviceMonitor.enabled=true")
    selector = manifests["ServiceMonitor"]["spec"]["selector"]["matchLabels"]

    assert selector.items() <= manifests["Service"]["metadata"]["labels"].items()
    assert "ServiceMonitor" not in render()


@pytest.mark.parametrize(
    "setting",
    [
        "replica=2",
        "startGrace=soon",
        "global.imageRegistry=https://mirror",
        "outageGrace=60",
        "quarantineBudget=150%",
        "quarantineBudget=-1",
    ],
)
def test_a_wrong_value_is_named(setting):
    done = subprocess.run(["helm", "template", CHART, "--set", setting], capture_output=True, text=True)

    assert done.returncode != 0
    assert setting.split("=")[0].split(".")[-1] in done.stderr


@pytest.mark.parametrize(
    "question",
    [
        f"get secrets -n {NAMESPACE}",
        f"update configmaps/other -n {NAMESPACE}",
        "create pods -n default",
        "delete pods -n default",
        "delete nodes",
    ],
)
def test_the_operator_may_not(api, question):
    account = f"--as=system:serviceaccount:{NAMESPACE}:gpu-burnin"

    assert api.kubectl("auth", "can-i", account, *question.split()).stdout.strip() == "no"
