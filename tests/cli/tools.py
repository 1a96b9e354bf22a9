"""The real worker by hand, and scripts that stand in for the tools that need a GPU."""

import json
import subprocess

from support.api import campaign_manifest
from support.common import PROGRAMS

WORKER = PROGRAMS / "burnin-worker"


def install(burnin, name, script):
    """Puts a shell script on PATH. It notes each call in the file NAME.calls."""
    program = burnin.folder / name
    program.write_text(f'#!/bin/sh\necho "$*" >>"{program}.calls"\n{script}\n')
    program.chmod(0o755)
    burnin.env["PATH"] = f"{burnin.folder}:/usr/bin:/bin"


def calls_of(burnin, name):
    log = burnin.folder / f"{name}.calls"
    return log.read_text().splitlines() if log.exists() else []


def work(burnin, *arguments, under=()):
    """Returns the worker's document, once its exit code and termination message agree with it."""
    summary = burnin.folder / "summary"
    done = subprocess.run(
        [*under, WORKER, *map(str, arguments), "--termination-log", summary],
        cwd=burnin.folder,
        env=burnin.env | {"BURNIN_SYSFS": str(burnin.folder / "sys"), "BURNIN_WATCH_PERIOD": "5ms"},
        capture_output=True,
        timeout=180,
    )
    assert done.stdout, done.stderr
    document = json.loads(done.stdout.splitlines()[-1])
    assert done.returncode == {"Passed": 0, "Failed": 1, "Inconclusive": 3}[document["verdict"]]
    assert json.loads(summary.read_text()).get("reason") == document.get("reason")
    return document


def verdict_of(document):
    return "Passed" if document["verdict"] == "Passed" else f"{document['verdict']}/{document['reason']}"


def campaign_of(resource="nvidia.com/gpu", **test):
    return campaign_manifest(nodes={"selector": {}, "resource": resource}, tests=[{"name": "test"} | test])
