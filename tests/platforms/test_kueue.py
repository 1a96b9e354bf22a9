"""Pods, Jobs and MPIJobs under the real Kueue."""

import base64
import contextlib
import json
import shutil

import pytest
import yaml

from support.api import JOBS, MPIJOBS, PODS, SDC, hpl
from support.common import NAMESPACE, ROOT, eventually, free_port
from support.fleet import GPU, PASSES, run_groups

SHARE = ROOT / ".tools/share/kueue"
QUEUE = "kueue.x-k8s.io/queue-name"
HOOKED = ("jobs", "pods", "mpijobs", "workloads", "clusterqueues", "resourceflavors")


def webhooks(plane, port):
    """Kueue's own, sent to its port on loopback."""
    authority = base64.b64encode((plane.folder / "ca.crt").read_bytes()).decode()
    for manifest in filter(None, yaml.safe_load_all((SHARE / "webhooks.yaml").read_text())):
        manifest["webhooks"] = [
            hook for hook in manifest["webhooks"] if hook["rules"][0]["resources"][0] in HOOKED
        ]
        for hook in manifest["webhooks"]:
            path = hook["clientConfig"]["service"]["path"]
            hook["clientConfig"] = {"url": f"https://127.0.0.1:{port}{path}", "caBundle": authority}
        yield manifest


@pytest.fixture
def set_quota(plane, api, mpi_controller, tmp_path, monkeypatch):
    api.must_kubectl("apply", "--server-side", "-f", SHARE / "crds")
    api.wait_for_crds()
    port = free_port()
    shutil.copy(plane.folder / "server.crt", tmp_path / "tls.crt")
    shutil.copy(plane.folder / "server.key", tmp_path / "tls.key")
    config = {
        "apiVersion": "config.kueue.x-k8s.io/v1beta2",
        "kind": "Configuration",
        "health": {"healthProbeBindAddress": "0"},
        "metrics": {"bindAddress": "0"},
        "webhook": {"host": "127.0.0.1", "port": port, "certDir": str(tmp_path)},
        "leaderElection": {"leaderElect": False},
        "internalCertManagement": {"enable": False},
        "integrations": {"frameworks": ["batch/job", "kubeflow.org/mpijob", "pod"]},
        "featureGates": {"VisibilityOnDemand": False},
    }
    (tmp_path / "kueue.json").write_text(json.dumps(config))
    monkeypatch.setenv("KUBECONFIG", str(api.kubeconfig))
    # It reads its metrics' certificate from a fixed path, so it gets an /etc of its own.
    certs = "/etc/kueue/metrics/certs"
    script = f"""mount -t tmpfs none /etc && mkdir -p {certs} && cp "$0"/tls.* {certs} &&
        exec kueue --config="$0"/kueue.json"""
    plane.spawn("unshare", "--mount", "sh", "-c", script, tmp_path)
    hooks = yaml.safe_dump_all(webhooks(plane, port))
    api.must_kubectl("apply", "-f", "-", stdin=hooks)

    def apply(kind, name, spec):
        manifest = {
            "apiVersion": "kueue.x-k8s.io/v1beta2",
            "kind": kind,
            "metadata": {"name": name},
            "spec": spec,
        }
        eventually(
            lambda: api.kubectl("apply", "-n", NAMESPACE, "-f", "-", stdin=manifest).returncode == 0, 60
        )

    def set_quota(gpus):
        quotas = [{"name": GPU, "nominalQuota": gpus}]
        group = {"coveredResources": [GPU], "flavors": [{"name": "any", "resources": quotas}]}
        apply("ClusterQueue", "all", {"namespaceSelector": {}, "resourceGroups": [group]})

    apply("ResourceFlavor", "any", {})
    apply("LocalQueue", "burn", {"clusterQueue": "all"})
    yield set_quota
    with contextlib.suppress(AssertionError):
        eventually(lambda: not api.items(PODS))
    api.must_kubectl("delete", "-f", "-", stdin=hooks)
    plane.kill("unshare")


@pytest.mark.parametrize(("launcher", "path"), [("Job", JOBS), ("Auto", MPIJOBS)])
def test_time_in_a_queue_is_waiting(api, fleet, set_quota, operator, launcher, path):
    fleet.add(*"abcd")
    run_groups(fleet, lambda pod: PASSES)
    set_quota(0)
    api.start(tests=[SDC, hpl(2)], pod={"queueName": "burn"}, launcher=launcher)

    def outwait_the_grace():
        eventually(lambda: {api.waiting(node) for node in "abcd"} == {"Queued"})
        since = operator.decided_at()
        eventually(lambda: operator.decided_at() > since + 13)
        assert {api.waiting(node) for node in "abcd"} == {"Queued"}

    outwait_the_grace()
    assert fleet.pods == {}
    # Room for one node at a time, and for no pair.
    set_quota(8)
    eventually(lambda: len(api.items(path)) == 2, 90)
    outwait_the_grace()
    assert [job["metadata"]["labels"][QUEUE] for job in api.items(path)] == ["burn"] * 2
    set_quota(16)
    assert api.finish()["phase"] == "Passed"
    assert [len(nodes) for nodes in fleet.runs()] == [1, 1, 1, 1, 2, 2]
    assert {result["runsStarted"] for result in api.results().values()} == {2}


def test_a_queue_that_admits_nothing_leaves_nodes_untested(api, fleet, set_quota, operator):
    fleet.add("a", "b")
    set_quota(0)
    api.start(nodes={"selector": {}, "waitTimeout": "3s"}, pod={"labels": {QUEUE: "burn"}})
    api.finish()
    assert set(api.verdicts().values()) == {"Untested/Queued"}
    assert api.leftovers() == []
