"""examples/slurm/burn-in.sbatch on real Slurm, with the real worker on the CPUs."""

import csv
import json
import subprocess

from support.api import SDC, campaign_manifest
from support.common import ROOT, run

HEALTH = {"name": "health", "health": {}}
CPUS = {"selector": {}, "resource": "none"}


def burn_in(env, folder, **spec):
    (folder / "tests.json").write_text(json.dumps(campaign_manifest(nodes=CPUS, **spec)))
    command = ["bash", ROOT / "examples/slurm/burn-in.sbatch", "gpu", "tests.json"]
    done = subprocess.run(command, env=env, cwd=folder, capture_output=True, text=True, timeout=600)
    print(done.stdout, done.stderr, *(log.read_text() for log in folder.glob("*/logs/*")))
    rows = [row for path in folder.glob("*.csv") for row in csv.DictReader(path.open(newline=""))]
    return done, {row["node"]: f"{row['verdict']}/{row['reason']}" for row in rows}


def test_a_partition_is_signed_off_and_its_bad_node_can_be_drained(slurm, tmp_path):
    done, verdicts = burn_in(slurm, tmp_path, tests=[HEALTH, SDC], drill={"node": "n3", "fault": "bitflip"})

    passed = dict.fromkeys(["n1", "n2", "n4"], "Passed/AllTestsPassed")
    assert (done.returncode, verdicts) == (1, passed | {"n3": "Failed/DataCorruption"})
    assert len({json.loads(path.read_text())["seed"] for path in tmp_path.glob("burn-in-*/*.json")}) == 1
    [drain] = [line for line in done.stdout.splitlines() if line.startswith("scontrol")]
    assert run("sinfo", "-hR", env=slurm) == ""
    run("bash", "-c", drain, env=slurm)
    assert run("sinfo", "-hR", "-o", "%N %E", env=slurm) == "n3 burn-in:DataCorruption\n"

    # A node that gets no job is still accounted for.
    (again := tmp_path / "again").mkdir()
    done, verdicts = burn_in(slurm, again, tests=[SDC])
    run("scontrol", "update", "NodeName=n3", "State=RESUME", env=slurm)
    assert (done.returncode, verdicts) == (3, passed | {"n3": "Untested/NoResult"})
    assert "scontrol" not in done.stdout


def test_a_mistake_in_the_manifest_submits_nothing(slurm, tmp_path):
    done, _ = burn_in(slurm, tmp_path, tests=[{"name": "sdc", "sdc": {"durtion": "1s"}}])

    assert (done.returncode, 'did you mean "duration"' in done.stderr) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["tests.json"]
