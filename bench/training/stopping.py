"""How long a node's ranks outlive a SIGTERM to their worker."""

import os
import subprocess
import sys
import time
from pathlib import Path

import torch

TARGET_SECONDS = 3


def _seconds_to_stop(command: list[str]) -> float:
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    with subprocess.Popen(command, env=env, text=True, stdout=subprocess.PIPE) as worker:
        if not any('"fingerprint"' in line for line in worker.stdout or []):
            raise RuntimeError(f"{' '.join(command)} did not train")
        children = Path(f"/proc/{worker.pid}/task/{worker.pid}/children").read_text().split()
        began = time.monotonic()
        worker.terminate()
        # A process is listed until the driver has taken back all that it held.
        while any(Path(f"/proc/{child}").exists() for child in children):
            time.sleep(0.005)
        seconds = time.monotonic() - began
        worker.communicate()
    return seconds


def report(backend: str, worker: Path) -> bool:
    devices = torch.cuda.device_count() if backend == "cuda" else 0
    print("\n| Mode | From SIGTERM until no rank is left |\n|---|---|")
    slowest = 0.0
    for mode in ("Concurrent", "Distributed"):
        seconds = _seconds_to_stop(
            [str(worker), "training", f"--devices={devices}", f"--mode={mode}", "--fingerprint-interval=5"]
        )
        slowest = max(slowest, seconds)
        print(f"| {mode} | {seconds:.2f} s |", flush=True)
    return slowest < TARGET_SECONDS
