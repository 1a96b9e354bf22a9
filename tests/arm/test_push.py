"""One tag for both architectures, in a registry on loopback."""

import io
import os
import tarfile

from cluster.registry import serve_registry

from support.common import ROOT, run

ELF_MACHINE = {"amd64": 62, "arm64": 183}
PROGRAM = {"operator": "usr/local/bin/burnin-operator", "worker": "burnin/bin/burnin-worker"}


def machine_of(registry, repository, manifest, path):
    """From the ELF header of the file in the last layer that has it."""
    for layer in reversed(manifest["layers"]):
        content = registry.get(f"{repository}/blobs/{layer['digest']}").content
        with tarfile.open(fileobj=io.BytesIO(content)) as files:
            if path in files.getnames():
                return int.from_bytes(files.extractfile(path).read(20)[18:], "little")
    return None


def test_each_architecture_finds_its_own_program_under_the_tag(tmp_path):
    with serve_registry(tmp_path) as registry:
        settings = {"REGISTRY": registry.address, "IMAGES": " ".join(PROGRAM), "ARCHS": ""}
        run(ROOT / "hack/push.sh", env=os.environ | settings)

        for name, path in PROGRAM.items():
            repository = f"gpu-burnin/{name}"
            digest, index = registry.index(repository)
            machines = {}
            for entry in index["manifests"]:
                manifest = registry.get(
                    f"{repository}/manifests/{entry['digest']}", Accept=entry["mediaType"]
                )
                machines[entry["platform"]["architecture"]] = machine_of(
                    registry, repository, manifest.json(), path
                )
            assert machines == ELF_MACHINE
            assert digest in (ROOT / "build/pushed.yaml").read_text()
