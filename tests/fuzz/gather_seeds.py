"""Fills a folder with each fuzz target's first inputs. Usage: gather_seeds.py FOLDER"""

import json
import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
OWN = ROOT / "tests/fuzz/seeds"
RELEASES = ROOT / "tests/fixtures/releases"
SAMPLES = (ROOT / "tests/fixtures/samples", ROOT.parent / "shared/samples")
# The other folders of samples have their targets' names.
TARGET_OF = {"xid": "kernel", "gpu-burn": "custom", "hpl-dat": "settings"}


def files():
    for path in OWN.glob("*/*"):
        yield path.parent.name, path.read_bytes()
    for path in (path for folder in SAMPLES for path in folder.glob("*/*")):
        yield TARGET_OF.get(path.parent.name, path.parent.name), path.read_bytes()
    for path in RELEASES.glob("*/*.json"):
        yield "document", path.read_bytes()
    for path in (ROOT / "examples").rglob("*.yaml"):
        yield "yaml", path.read_bytes()
        yield "campaign-file", path.read_bytes()


def clusters():
    """A release's objects are split by campaign, since a small cluster is decided far more often."""
    for path in (OWN / "cluster").iterdir():
        yield json.loads(path.read_text())
    for path in RELEASES.glob("*/objects.jsonl"):
        objects = [json.loads(line) for line in path.read_text().splitlines()]
        for each in objects:
            each["metadata"]["resourceVersion"] = "5"
        for campaign in (each for each in objects if each["kind"] == "BurnInCampaign"):
            yield [each for each in objects if belongs_to(each, campaign["metadata"])]


def belongs_to(stored, campaign):
    """The names of a campaign's nodes, results and schedule begin as its own does."""
    metadata = stored["metadata"]
    return (
        metadata["name"].startswith((campaign["name"].split("-")[0], "burnin-quarantines"))
        or campaign["uid"] in metadata.get("labels", {}).values()
    )


def objects():
    for cluster in clusters():
        yield "cluster", cluster
        for each in cluster:
            yield "object", each
            if each["kind"] in ("BurnInCampaign", "BurnInSchedule"):
                yield "campaign-file", each


def main(folder):
    shutil.rmtree(folder, ignore_errors=True)
    seeds = [*files(), *((target, json.dumps(value).encode()) for target, value in objects())]
    for number, (target, content) in enumerate(seeds):
        (folder / target).mkdir(parents=True, exist_ok=True)
        (folder / target / str(number)).write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
