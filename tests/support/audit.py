"""The API server's own record of what the operator asked for."""

import json

from support.common import NAMESPACE

WRITES = {
    "users": [f"system:serviceaccount:{NAMESPACE}:gpu-burnin"],
    "verbs": ["create", "update", "patch", "delete"],
}
POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "omitManagedFields": True,
    "rules": [
        WRITES | {"level": "RequestResponse", "resources": [{"group": "gpuburnin.io"}]},
        {"level": "Metadata", "users": WRITES["users"]},
    ],
}


def dropped(sent, stored, path):
    """The paths of the fields in `sent` that `stored` lacks."""
    if isinstance(sent, dict):
        for key, value in sent.items():
            if key in stored:
                yield from dropped(value, stored[key], f"{path}.{key}")
            elif value is not None:
                yield f"{path}.{key}"
    elif isinstance(sent, list):
        for item, kept in zip(sent, stored, strict=True):
            yield from dropped(item, kept, f"{path}[]")


class Audit:
    """Covers the time since it was made."""

    def __init__(self, path):
        self.path = path
        self.start = path.stat().st_size if path.exists() else 0

    def writes(self):
        if not self.path.exists():
            return []
        with open(self.path, "rb") as log:
            log.seek(max(self.start - 1, 0))
            # The server may have been in the middle of a line at the start, and may be now.
            lines = log.read().split(b"\n")[1 if self.start else 0 : -1]
        entries = [json.loads(line) for line in lines]
        return [e for e in entries if e["verb"] in WRITES["verbs"] and e["objectRef"]["resource"] != "leases"]

    def schema_faults(self):
        """What the CRDs refused or pruned."""
        faults = set()
        for write in self.writes():
            if write["objectRef"].get("apiGroup") != "gpuburnin.io":
                continue
            status = write["responseStatus"]
            if status["code"] in (400, 422):
                faults.add(status["message"])
            elif status["code"] < 300:
                sent, stored = write["requestObject"], write["responseObject"]
                for part in sent.keys() & {"spec", "status"}:
                    faults.update(dropped(sent[part], stored.get(part, {}), f"{stored['kind']}.{part}"))
        return faults
