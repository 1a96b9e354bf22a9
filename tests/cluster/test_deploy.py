"""`make deploy`, to a cluster of its own whose node has no image and pulls from a registry on loopback."""

import base64
import json
import os
import subprocess

import pytest
from cluster.conftest import Cluster
from cluster.registry import serve_registry

from support.api import PODS, SECRETS, on_cpus
from support.common import NAMESPACE, ROOT, free_port

CRD = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/burnincampaigns.gpuburnin.io"


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    with serve_registry(tmp_path_factory.mktemp("registry")) as registry:
        yield registry


@pytest.fixture(scope="module")
def bare(tmp_path_factory, registry):
    cluster = Cluster(tmp_path_factory.mktemp("bare"))
    try:
        cluster.control("up", 1)
        cluster.control("forward", registry.port)
        yield cluster
    finally:
        cluster.control("down")


def attempt(kubeconfig, *command, **variables):
    theirs = ("MAKE", "MFLAGS", "HELM_", "REGISTRY", "ARCHS", "IMAGES", "NAMESPACE", "VALUES", "NGC_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(theirs)}
    env |= {"KUBECONFIG": str(kubeconfig), "KUBECACHEDIR": f"{kubeconfig}.cache"} | variables
    done = subprocess.run(
        command, cwd=ROOT, env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    print(done.stdout)
    return done


def test_one_command_installs_and_later_upgrades(bare, registry, tmp_path):
    api = bare.connect()
    api.patch("/api/v1/nodes/node1/status", {"status": {"capacity": {"nvidia.com/gpu": "8"}}})
    values = tmp_path / "values.yaml"
    values.write_text("logLevel: debug\nimagePullSecrets: [{name: ours}]")
    # With no WITH, nothing is compiled again.
    settings = [f"REGISTRY={registry.address}/team", "IMAGES=operator worker", "WITH=", f"VALUES={values}"]

    installed = attempt(bare.kubeconfig, "make", "deploy", *settings)

    # The doctor has the last word.
    assert installed.returncode != 0
    assert "there is no Secret ours" in installed.stdout
    login = ["--docker-server", registry.address, "--docker-username=a", "--docker-password=b"]
    api.must_kubectl("-n", NAMESPACE, "create", "secret", "docker-registry", "ours", *login)
    [pod] = api.items(PODS)
    digest, _ = registry.index("team/gpu-burnin/operator")
    assert pod["spec"]["containers"][0]["image"] == f"{registry.address}/team/gpu-burnin/operator@{digest}"
    api.start(nodes=on_cpus("node1"))
    assert api.finish(timeout=300)["phase"] == "Passed"

    current = api.get(CRD)["spec"]
    older = [{"op": "remove", "path": "/spec/versions/0/additionalPrinterColumns/0"}]
    api.patch(CRD, older, patch_type="json")
    upgraded = attempt(bare.kubeconfig, "hack/deploy.sh", NGC_API_KEY="not-a-key")

    assert upgraded.returncode == 0
    assert "not-a-key" not in upgraded.stdout
    assert api.get(CRD)["spec"] == current
    spec = api.get(f"/apis/apps/v1/namespaces/{NAMESPACE}/deployments/gpu-burnin")["spec"]["template"]["spec"]
    assert spec["imagePullSecrets"] == [{"name": "ngc"}, {"name": "ours"}]
    assert "--log-level=debug" in spec["containers"][0]["args"]
    login = json.loads(base64.b64decode(api.get(f"{SECRETS}/ngc")["data"][".dockerconfigjson"]))
    assert base64.b64decode(login["auths"]["nvcr.io"]["auth"]) == b"$oauthtoken:not-a-key"

    second = attempt(bare.kubeconfig, "hack/deploy.sh", NAMESPACE="another")

    assert second.returncode != 0
    assert f"already installed as {NAMESPACE}/gpu-burnin" in second.stdout
    assert api.get("/api/v1/namespaces/another") is None


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ([], "make deploy REGISTRY="),
        (["REGISTRY=127.0.0.1:1", "ARCHS=riscv64"], "ARCHS may hold amd64 and arm64"),
        (["REGISTRY=127.0.0.1:1", "VALUES=absent.yaml"], "cannot read the values in absent.yaml"),
        (["REGISTRY=127.0.0.1:1"], "could not list the cluster's nodes"),
    ],
)
def test_a_mistake_shows_before_anything_is_built(tmp_path, settings, complaint):
    kubeconfig = tmp_path / "kubeconfig"
    closed = {"name": "a", "cluster": {"server": f"http://127.0.0.1:{free_port()}"}}
    context = {"name": "a", "context": {"cluster": "a"}}
    kubeconfig.write_text(json.dumps({"clusters": [closed], "contexts": [context], "current-context": "a"}))

    done = attempt(kubeconfig, "make", "deploy", "WITH=", *settings)

    assert done.returncode != 0
    assert complaint in done.stdout
    assert "hack/push.sh" not in done.stdout
