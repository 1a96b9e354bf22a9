"""The cluster that each release's fixtures show, and how its kubelets behave."""

import json

from support.api import (
    CAMPAIGNS,
    CONFIGMAPS,
    JOBS,
    NODES,
    PODS,
    RECORDS,
    RESULTS,
    SCHEDULES,
)
from support.common import CHART, NAMESPACE, ROOT, run
from support.fleet import PASSES, RUNNING, exits, label_of, leads, node_of, reports

FIXTURES = ROOT / "tests/fixtures/releases"
# Each kind's collection, and its folder in etcd. Owners come first, or the garbage collector would act.
KINDS = {
    "Node": (NODES, "minions"),
    "BurnInSchedule": (SCHEDULES, "gpuburnin.io/burninschedules"),
    "BurnInCampaign": (CAMPAIGNS, "gpuburnin.io/burnincampaigns"),
    "BurnInResult": (RESULTS, "gpuburnin.io/burninresults"),
    "BurnInNode": (RECORDS, "gpuburnin.io/burninnodes"),
    "ConfigMap": (CONFIGMAPS, f"configmaps/{NAMESPACE}"),
    "Job": (JOBS, f"jobs/{NAMESPACE}"),
    "Pod": (PODS, f"pods/{NAMESPACE}"),
}
POOLS = {"done": 5, "trained": 2, "weekly": 2, "suspect": 5, "running": 3, "isolating": 4}


def webhook_role():
    settings = ["--set=webhook.url=https://hooks.test/burn", "--set=webhook.secret.name=hook"]
    only = "--show-only=templates/webhook.yaml"
    return run("helm", "template", "gpu-burnin", CHART, "-n", NAMESPACE, *settings, only)


def gpu_fails(node, reason):
    return reports(
        "Failed",
        reason,
        message="gpu1 is bad",
        log="bit 17 flipped",
        findings=[{"device": "gpu1", "reason": reason, "message": "row 5"}],
        devices=[
            {"name": f"gpu{i}", "model": "H100", "uuid": f"GPU-{node}-{i}", "measurements": {"gflops": 50}}
            for i in range(8)
        ],
    )


class Kubelets:
    """Reports with the worker's own summaries in `folder`. The pods that `holds` names go on running."""

    def __init__(self, api, folder):
        self.api = api
        self.summaries = {path.name.split(".")[0]: path.read_text() for path in folder.glob("*.summary.json")}
        self.holds = lambda pod: False

    def says(self, name):
        summary = self.summaries[name]
        return exits(0 if json.loads(summary)["verdict"] == "Passed" else 1, summary)

    def __call__(self, pod):
        node, test = node_of(pod), label_of(pod, "test")
        if self.holds(pod):
            return RUNNING
        if test == "hpl":
            return self.in_pair(pod)
        if test == "sdc" and node in ("done1", "done2"):
            return gpu_fails(node, "DataCorruption" if node == "done1" else "UncorrectedEcc")
        if node.startswith("suspect"):
            return self.says("custom")
        return self.says(test)

    def in_pair(self, pod):
        if not leads(pod):
            return PASSES
        pods = self.api.items(f"{PODS}?labelSelector=gpuburnin.io/run={label_of(pod, 'run')}")
        nodes = {node_of(each) for each in pods} - {None}
        if len(nodes) < 2:
            return RUNNING
        return reports("Failed", "WrongResult", message="residual 3e7") if "isolating1" in nodes else PASSES
