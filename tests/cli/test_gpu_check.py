"""hack/gpu-check.sh on a made-up GPU machine, whose programs are scripts."""

import os
import subprocess
import tarfile
from pathlib import Path

import pytest

from support.common import ROOT

WORKER = """\
case "$*" in
  *"$BREAK"*) echo '{"message":"it broke","verdict":"Inconclusive"}' ;;
  *--inject*) echo '{"reason":"DataCorruption","schema":1,"verdict":"Failed"}' ;;
  *100000) echo '{"reason":"OutOfMemory"}' ;;
  *) echo '{"fingerprints":{"byStep":[[1,"ab"]]},"referenceSteps":2,"verdict":"Passed"}' ;;
esac"""
PROGRAMS = {
    "build/bin/burnin-worker": WORKER,
    "build/bin/burnin-bench": "echo '| a table |'",
    "cuda/bin/nvcc": "",
    "bin/nvidia-smi": "case $1 in --list-gpus) echo 'GPU 0' ;; *compute_cap) echo 9.0 ;; esac",
    "bin/cmake": 'echo "$*" >>"$HOME/cmake"; case "$*" in *"$BREAK"*) exit 1 ;; esac',
    "bin/timeout": 'case "$*" in *"$HANG"*) exit 124 ;; *bench.training*) exit ;; esac\n'
    'exec /usr/bin/timeout "$@"',
}


class Machine:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.rows: dict[str, str] = {}
        self.summary = ""
        for name, script in PROGRAMS.items():
            self.add(name, f"#!/bin/sh\n{script}\n").chmod(0o755)
        self.add("headers/xxhash.h", "")

    def add(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def check(self, **settings: str) -> int:
        folders = {"BUILD": "build", "CUDA_HOME": "cuda", "HEADERS": "headers", "OUT": "out", "HOME": ""}
        env = {name: str(self.folder / folder) for name, folder in folders.items()}
        env |= {"PATH": f"{self.folder}/bin:{os.environ['PATH']}", "BREAK": "never", "HANG": "never"}
        done = subprocess.run(
            [ROOT / "hack/gpu-check.sh"], env=env | settings, capture_output=True, timeout=600
        )
        (archive,) = (self.folder / "out").iterdir()
        with tarfile.open(archive) as files:
            assert files.getnames()[0] == "SUMMARY.md"
            files.extract("SUMMARY.md", self.folder, filter="data")
        self.summary = (self.folder / "SUMMARY.md").read_text()
        cells = [line.split(" | ") for line in self.summary.splitlines()]
        self.rows = {row[0][2:]: row[1] for row in cells if len(row) == 4 and row[2].isdigit()}
        return done.returncode

    def troubles(self) -> dict[str, str]:
        return {name: outcome for name, outcome in self.rows.items() if outcome != "ok"}


@pytest.fixture
def machine(tmp_path: Path) -> Machine:
    return Machine(tmp_path)


def test_a_healthy_machine_leaves_one_archive_and_cublas_comes_from_pytorch(machine: Machine) -> None:
    machine.add("site/nvidia/cu13/include/cublasLt.h", "")

    assert (machine.check(PYTHONPATH=f"{machine.folder}/site"), machine.troubles()) == (0, {})

    assert list(machine.rows)[:3] == ["build", "health", "clean"]
    assert "## bench-load\n\n| a table |" in machine.summary
    settings = f"-DBURNIN_CUBLAS={machine.folder}/site/nvidia/cu13 -DBURNIN_CUDA_ARCHITECTURES=90"
    assert settings in (machine.folder / "cmake").read_text()


def test_neither_a_failure_nor_a_hang_stops_the_rest(machine: Machine) -> None:
    assert machine.check(BREAK="--inject swap", HANG="burnin-worker health") == 1

    assert machine.troubles() == {"health": "TIMED OUT", "swap": "FAILED"}
    assert "it broke" in machine.summary
    assert "train-Fill" in machine.rows


def test_training_is_still_tried_when_the_cuda_back_end_does_not_build(machine: Machine) -> None:
    assert machine.check(BREAK="-DBURNIN_CUBLAS") == 1

    assert [machine.rows[name] for name in ("build", "build-without-cuda", "train-GPT")] == [
        "FAILED",
        "ok",
        "ok",
    ]


def test_what_had_no_time_is_no_pass(machine: Machine) -> None:
    assert (machine.check(BUDGET="1"), set(machine.rows.values())) == (3, {"NO TIME"})
