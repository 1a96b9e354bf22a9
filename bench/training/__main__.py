import argparse
from pathlib import Path

from bench.training import detection, overhead, stopping

parser = argparse.ArgumentParser(prog="bench.training")
parser.add_argument("parts", nargs="+", choices=["overhead", "detection", "stopping"])
parser.add_argument("--backend", choices=["cpu", "cuda"], default="cpu")
parser.add_argument("--worker", type=Path, default="build/bin/burnin-worker")
parser.add_argument("--trials", type=int, default=100, help="for each row of detection")

if __name__ == "__main__":
    options = parser.parse_args()
    met = []
    if "overhead" in options.parts:
        met.append(overhead.report(options.backend))
    if "detection" in options.parts:
        met.append(detection.report(options.backend, options.worker, options.trials))
    if "stopping" in options.parts:
        met.append(stopping.report(options.backend, options.worker))
    raise SystemExit(0 if all(met) else "a target was missed")
