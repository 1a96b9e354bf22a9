"""Debian's docker-registry, on loopback."""

import contextlib
import json
import subprocess

import requests

from support.common import PROGRAMS, eventually, free_port, run

INDEX = "application/vnd.oci.image.index.v1+json"


class Registry:
    def __init__(self):
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.session = requests.Session()
        self.session.trust_env = False

    def get(self, path, **headers):
        reply = self.session.get(f"http://{self.address}/v2/{path}", headers=headers, timeout=60)
        reply.raise_for_status()
        return reply

    def answers(self):
        with contextlib.suppress(requests.ConnectionError):
            return self.get("").ok

    def index(self, repository):
        """The digest and the content of what the version's tag names."""
        version = run(PROGRAMS / "burnin", "--version").strip()
        reply = self.get(f"{repository}/manifests/{version}", Accept=INDEX)
        return reply.headers["Docker-Content-Digest"], reply.json()


@contextlib.contextmanager
def serve_registry(folder):
    registry = Registry()
    config = {
        "version": "0.1",
        "storage": {"filesystem": {"rootdirectory": str(folder / "images")}},
        "http": {"addr": registry.address},
    }
    (folder / "config.yaml").write_text(json.dumps(config))
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(
            ["docker-registry", "serve", folder / "config.yaml"], stdout=log, stderr=log
        )
    try:
        eventually(registry.answers)
        yield registry
    finally:
        process.kill()
        process.wait()
