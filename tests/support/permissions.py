"""Compares the chart's RBAC with what the operator asked for in a whole suite."""

import itertools
import json

import yaml

from support.common import CHART, run


def granted():
    roles = [
        m for m in yaml.safe_load_all(run("helm", "template", CHART)) if m and m["kind"].endswith("Role")
    ]
    rules = [rule for role in roles for rule in role["rules"]]
    return {
        grant
        for rule in rules
        for grant in itertools.product(rule["apiGroups"], rule["resources"], rule["verbs"])
    }


def used(audit_logs):
    requests = set()
    for path in audit_logs:
        for entry in map(json.loads, path.read_text().splitlines()):
            if target := entry.get("objectRef"):
                resource = "/".join(filter(None, [target["resource"], target.get("subresource")]))
                requests.add((target.get("apiGroup", ""), resource, entry["verb"]))
    return requests
