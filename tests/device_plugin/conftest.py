import pytest
from cluster.conftest import Cluster
from cluster.conftest import api as api
from device_plugin import plugin

from support.api import RECORDS
from support.common import ROOT


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        cluster.control("up", 1)
        cluster.control("load", *(ROOT / f"build/images/{name}.tar" for name in ("operator", "worker")))
        # The kubelet may take 10 seconds to report a plugin that is back.
        cluster.install("--set=deviceGrace=20s")
        client = cluster.connect()
        plugin.install(client, [plugin.GpuNode(client, "node1")], plugin.compile_nvml(cluster.folder))
        yield cluster
    finally:
        cluster.control("down")


@pytest.fixture
def node(api):
    """A node with two healthy GPUs, and no past."""
    node = plugin.GpuNode(api, "node1")
    api.delete(RECORDS)
    node.has_gpus(plugin.HEALTHY, plugin.HEALTHY)
    node.restart_plugin()
    node.await_counts(2, 2)
    yield node
    print(node.plugin_log())
