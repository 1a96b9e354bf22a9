"""examples/slurm/burn-in.sbatch on real Slurm, with the real worker on the CPUs."""

import csv
import getpass
import json
import subprocess

from support.api import SDC, campaign_manifest
from support.common import ROOT, eventually, run

HEALTH = {"name": "health", "health": {}}
CPUS = {"selector": {}, "resource": "none"}


def burn_in(env, folder, *options, **spec):
    (folder / "tests.json").write_text(json.dumps(campaign_manifest(nodes=CPUS, **spec)))
    command = ["bash", ROOT / "examples/slurm/burn-in.sbatch", "gpu", "tests.json", *options]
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


def test_reserved_nodes_get_a_job_only_under_their_reservation(slurm, tmp_path):
    # As in a bash before 5.1.
    (tmp_path / "old-bash").write_text("unset SRANDOM\n")
    env = slurm | {"BASH_ENV": str(tmp_path / "old-bash")}
    reservations = {"ours": ["Nodes=n[1-2]", "Flags=MAINT"], "theirs": ["Nodes=n3"]}
    eventually(lambda: run("sinfo", "-hN", "-o", "%T", env=slurm).split() == ["idle"] * 4)
    for name, settings in reservations.items():
        span = ("StartTime=now", "Duration=600", f"Users={getpass.getuser()}")
        run("scontrol", "create", "reservation", f"ReservationName={name}", *span, *settings, env=slurm)
    try:
        for options, tested in [([], {"n4"}), (["--reservation", "ours"], {"n1", "n2"})]:
            (folder := tmp_path / str(len(options))).mkdir()
            done, verdicts = burn_in(env, folder, *options, tests=[SDC])
            untested = {node for node, verdict in verdicts.items() if verdict == "Untested/NoResult"}
            assert (done.returncode, set(verdicts) - untested) == (3, tested)
    finally:
        for name in reservations:
            subprocess.run(["scontrol", "delete", f"ReservationName={name}"], env=slurm, check=False)


def test_a_limit_that_every_node_breaks_drains_none(slurm, tmp_path):
    limits = [{"measurement": "gflopsKnownFp64", "min": 1e12}]
    done, verdicts = burn_in(slurm, tmp_path, tests=[SDC | {"limits": limits}])

    assert (done.returncode, set(verdicts.values())) == (3, {"Inconclusive/TestSuspect"})
    assert "scontrol" not in done.stdout


def test_a_mistake_in_the_manifest_submits_nothing(slurm, tmp_path):
    done, _ = burn_in(slurm, tmp_path, tests=[{"name": "sdc", "sdc": {"durtion": "1s"}}])

    assert (done.returncode, 'did you mean "duration"' in done.stderr) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["tests.json"]
