"""examples/remediation, with this file in the part of Node Health Check and its remediator."""

import yaml

from support.api import CAMPAIGNS, NODES, SDC, condition
from support.burnin import Cli
from support.common import ROOT, eventually

CHECK, CAMPAIGN = (
    yaml.safe_load((ROOT / f"examples/remediation/{name}.yaml").read_text())
    for name in ("node-health-check", "campaign")
)
# What Self Node Remediation 0.13 keeps on a node until Node Health Check finds it healthy.
FENCE = {"key": "remediation.medik8s.io/self-node-remediation", "effect": "NoSchedule"}


def unhealthy(api):
    """Maps each node that the check would remediate to when its wait began."""
    chosen = CHECK["spec"]["selector"]
    assert {each["operator"] for each in chosen["matchExpressions"]} == {"DoesNotExist"}
    terms = [f"{key}={value}" for key, value in chosen["matchLabels"].items()]
    selector = ",".join(terms + [f"!{each['key']}" for each in chosen["matchExpressions"]])
    return {
        node["metadata"]["name"]: found["lastTransitionTime"]
        for node in api.items(f"{NODES}?labelSelector={selector}")
        for rule in CHECK["spec"]["unhealthyConditions"]
        if (found := condition(node, rule["type"])).get("status") == rule["status"]
    }


def test_a_quarantine_is_handed_over_and_a_retest_behind_the_fence_takes_it_back(api, tmp_path):
    api.must_kubectl("label", "node", "node1", "node2", "remediation=burn-in")
    try:
        api.create(CAMPAIGNS + "?dryRun=All&fieldValidation=Strict", CAMPAIGN)
        nodes = CAMPAIGN["spec"]["nodes"] | {"resource": "none"}
        api.start(nodes=nodes, pod=CAMPAIGN["spec"]["pod"], tests=[SDC], drill={"node": "node2"})
        api.finish(timeout=300)
        assert list(api.quarantined()) == ["node2"]
        assert unhealthy(api) == {}, "a drill would end in a reboot"

        # From here on it stands as after a real failure.
        api.must_kubectl("annotate", "node", "node2", "gpuburnin.io/drill-")
        handed = eventually(lambda: unhealthy(api))
        assert list(handed) == list(api.quarantined()) == ["node2"]
        assert handed["node2"]

        api.must_kubectl("taint", "node", "node2", f"{FENCE['key']}:{FENCE['effect']}")
        Cli(api.kubeconfig, tmp_path).text("retest", "node2", "--wait")

        eventually(lambda: unhealthy(api) == {})
        assert api.node("node2")["spec"]["taints"] == [FENCE]
    finally:
        api.kubectl("taint", "node", "node2", f"{FENCE['key']}-")
        api.must_kubectl("label", "node", "node1", "node2", "remediation-")
