"""How often the worker catches one flipped bit and names its rank, beside a floating sum."""

import json
import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bench.training.trials import RANKS, STEPS, Flip, Output, Trial, train

FLIPS = (
    Flip("A weight's lowest, on a fingerprint step", "weight-flip", True),
    Flip("A gradient's lowest, on a fingerprint step", "bitflip", True),
    Flip("A weight's lowest, between fingerprints", "weight-flip", False),
    Flip("A gradient's lowest, between fingerprints", "bitflip", False),
    Flip("Any of a gradient's lower 31, between fingerprints", "bitflip", False, range(31)),
)


class Judge:
    """The real worker, whose python3 only prints what the ranks have already computed."""

    def __init__(self, worker: Path, folder: Path, mode: str, clean: tuple[Output, ...]) -> None:
        self._folder = folder
        self._command = [str(worker), "training", "--devices=0", f"--cpu-ranks={RANKS}", f"--mode={mode}"]
        self._command += [f"--fingerprint-interval={STEPS}", f"--reference-folder={folder}"]
        (folder / "python3").write_text('#!/bin/sh\nexec cat "$(dirname "$0")/rank$OMPI_COMM_WORLD_RANK"\n')
        (folder / "python3").chmod(0o755)
        healthy = self._document(clean)
        entry = healthy["fingerprints"] | {"about": {}}
        (folder / "clean.json").write_text(json.dumps({"schema": 1, "campaign": "bench", "entries": [entry]}))

    def blamed(self, outputs: tuple[Output, ...]) -> list[str] | None:
        """The ranks that it names against a clean run's reference; None if the run does not fail."""
        document = self._document(outputs, "--reference=clean")
        if document["verdict"] != "Failed":
            return None
        return [each["details"]["rank"] for each in document["findings"] if "rank" in each.get("details", {})]

    def _document(self, outputs: tuple[Output, ...], *flags: str) -> Any:
        for rank, output in enumerate(outputs):
            (self._folder / f"rank{rank}").write_text(output.lines)
        env = os.environ | {"PATH": f"{self._folder}:{os.environ['PATH']}"}
        done = subprocess.run([*self._command, *flags], env=env, capture_output=True, check=False)
        return json.loads(done.stdout.splitlines()[-1])


def report(backend: str, worker: Path, count: int) -> bool:
    print(f"\n| Mode | Flipped bit, in {count} trials | Caught | Right rank | Wrong rank | Floating sum |")
    print("|---|---|---|---|---|---|")
    met = True
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    # NCCL refuses ranks that share a GPU.
    for mode in ["Concurrent"] if backend == "cuda" else ["Concurrent", "Distributed"]:
        with TemporaryDirectory() as name:
            trials = [flip.trial(number) for flip in FLIPS for number in range(count)]
            clean, *outputs = train(backend, mode, [Trial(), *trials], Path(name))
            judge = Judge(worker, Path(name), mode, clean)
            for row, flip in enumerate(FLIPS):
                own = slice(row * count, (row + 1) * count)
                caught = right = wrong = summed = 0
                for trial, output in zip(trials[own], outputs[own], strict=True):
                    blamed = judge.blamed(output)
                    caught += blamed is not None
                    right += blamed == [str(trial.rank)]
                    wrong += bool(set(blamed or []) - {str(trial.rank)})
                    summed += any(each.floating_sum != clean[0].floating_sum for each in output)
                print(f"| {mode} | {flip.name} | {caught} | {right} | {wrong} | {summed} |", flush=True)
                met = met and wrong == 0 and (right == count or not flip.on_fingerprint)
    return met
