"""Puts a release's objects back into a cluster."""

import base64
import datetime
import json
import re

import requests

from releases.story import KINDS

TIME = re.compile(r"(?<=: \")\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d")


def as_of_now(text):
    """Moves every time forward, so that the operator has been away for a moment and no run has timed out."""
    parse = datetime.datetime.fromisoformat
    now = datetime.datetime.now(datetime.UTC).replace(microsecond=0, tzinfo=None)
    started = max(re.findall(r'"startTime": "([^".Z]+)', text))
    return TIME.sub(lambda time: (parse(time[0]) + (now - parse(started))).isoformat(), text)


def restore(plane, folder):
    """Writes straight to etcd, since the API server would give each object a new UID."""
    objects = [json.loads(line) for line in as_of_now((folder / "objects.jsonl").read_text()).splitlines()]
    with requests.Session() as session:
        session.trust_env = False
        for each in objects:
            key = f"/registry/{KINDS[each['kind']][1]}/{each['metadata']['name']}"
            entry = {"key": key, "value": json.dumps(each)}
            encoded = {name: base64.b64encode(text.encode()).decode() for name, text in entry.items()}
            session.post(f"{plane.etcd}/v3/kv/put", json=encoded, timeout=60).raise_for_status()
    return objects
