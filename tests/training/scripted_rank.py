"""Stands in for a rank on a GPU, faulty or not. Its script is in scripts.json, beside it."""

import json
import os
import sys

rank = int(os.environ["OMPI_COMM_WORLD_RANK"])
folder = os.path.dirname(sys.argv[0])
with open(f"{folder}/scripts.json") as file:
    scripts = json.load(file)
script = scripts.get("all", {}) | scripts.get(str(rank), {})
if os.path.exists(f"{folder}/ran{rank}"):
    script |= script.get("again", {})
os.close(os.open(f"{folder}/ran{rank}", os.O_CREAT))
flags = dict(word[2:].split("=") for word in sys.argv[3:])


def emit(event, **fields):
    os.write(1, f"burnin-training {json.dumps({'rank': rank, 'event': event} | fields)}\n".encode())


if script.get("silent"):
    sys.exit(0)
identity = {"hardware": "H100", "driver": script.get("driver", "580.1"), "software": "2.13", "model": "Llama"}
uuid = f"GPU-00000000-0000-0000-0000-{rank:012x}"
repeats = script.get("repeats", True)
emit("start", node="a", device=f"gpu{rank}", uuid=uuid, batch=4, repeats=repeats, **identity)
if not repeats:
    sys.exit(0)
last = int(flags.get("steps", script.get("steps", 500)))
for step in sorted({*range(100, last, 100), last}):
    if step == script.get("crashAt"):
        sys.exit(script["error"])
    finite = step < script.get("nanFrom", 10**9)
    flaw = script.get("flaw", f"of{rank}") if step >= script.get("wrongFrom", 10**9) else ""
    gradients = "wrong" if step == script.get("wrongGradientAt") else "right"
    emit(
        "fingerprint",
        step=step,
        weights=f"{step}{flaw}" if finite else "nan",
        gradients=gradients,
        finite=finite,
    )
    if not finite:
        break
compute = script.get("computeMs", 400)
emit("end", steps=step, timedSteps=10, computeMs=10 * compute, updateMs=1000, fingerprintMs=5)
