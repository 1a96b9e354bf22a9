import base64
import os

import pytest
import yaml

from support.api import CAMPAIGNS, Api
from support.common import CHART, FAILED, NAMESPACE, ROOT, run

IMAGES = [
    ROOT / f"build/images/{name}.tar" for name in ("operator", "worker", "hpl-cpu", "tools", "no-glibc")
]
IMPATIENT = ["--set=startGrace=20s", "--set=deviceGrace=10s"]


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.kubeconfig = folder / "kubeconfig"

    def control(self, *arguments):
        run(ROOT / "hack/cluster.sh", *arguments, env=os.environ | {"BURNIN_CLUSTER_DIR": str(self.folder)})

    def helm(self, *arguments):
        run("helm", "--kubeconfig", self.kubeconfig, "--namespace", NAMESPACE, *arguments)

    def install(self, *settings):
        self.helm("install", "gpu-burnin", CHART, "--create-namespace", "--wait", *IMPATIENT, *settings)

    def connect(self):
        config = yaml.safe_load(self.kubeconfig.read_text())
        entries = config["clusters"][0]["cluster"] | config["users"][0]["user"]
        files = [self.folder / name for name in ("certificate-authority", "client-certificate", "client-key")]
        for file in files:
            file.write_bytes(base64.b64decode(entries[f"{file.name}-data"]))
        return Api(entries["server"], files[0], files[1:], self.kubeconfig)


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        cluster.control("up", 4)
        cluster.control("load", *IMAGES)
        cluster.install()
        yield cluster
    finally:
        cluster.control("down")


@pytest.fixture
def api(cluster):
    api = cluster.connect()
    yield api
    print(api.kubectl("-n", NAMESPACE, "logs", "deployment/gpu-burnin").stdout)
    if api.items(CAMPAIGNS):
        print(api.must_kubectl("get", "burninresults", "-o", "yaml"))
        api.must_kubectl("delete", "burnincampaigns", "--all")
    for node in api.quarantined():
        api.must_kubectl("taint", "node", node, f"{FAILED}-")
