"""What the worker reports from a healthy machine with eight GPUs, ten adapters and eight disks."""

import ctypes
import functools
import json
import random
import statistics

from support.common import PROGRAMS, run
from support.hall import identity

GPUS = [f"gpu{i}" for i in range(8)]
ADAPTERS = [f"mlx5_{i}" for i in range(10)]
DISKS = [f"nvme{i}n1" for i in range(8)]
PCIE = {"pcieWidth": "16", "pcieGeneration": "5"}
NODE = {"board": "NVIDIA DGXH100", "bios": "1.4.2", "cpu": "Intel(R) Xeon(R) Platinum 8480C", "cores": "112"}
NODE |= {"governor": "performance", "memory": "2048", "kernel": "6.8.0-52-generic", "driver": "570.86.15"}
GPU = {"model": "NVIDIA H100 80GB HBM3", "vbios": "96.00.74.00.01", "inforom": "G520.0200.00.05", "ecc": "on"}
ADAPTER = {"model": "MT4129", "firmware": "28.39.1002", "linkLayer": "InfiniBand", "portsUp": "1"}
DISK = {"model": "KCM6DRUL3T84", "firmware": "0107", "size": "3841", "pcieWidth": "4", "pcieGeneration": "4"}
INVENTORY = [
    {"kind": "adapter", "names": ADAPTERS, "values": ADAPTER | PCIE | {"rate": "400"}},
    {"kind": "disk", "names": DISKS, "values": DISK},
    {"kind": "gpu", "names": GPUS, "values": GPU | PCIE},
    {"kind": "node", "values": NODE},
    {"kind": "numa", "names": ["numa0", "numa1"], "values": {"memory": "1024"}},
]

WATCHED = {"maxPowerWatts": 698, "powerLimitWatts": 700, "maxTemperatureCelsius": 71, "busyClockMhz": 1755}
WATCHED |= {"pcieWidth": 16, "pcieGeneration": 5, "nvlinksUp": 18, "slowdownPercent": 0}
WATCHED |= {"pcieReplays": 0, "eccCorrected": 0, "eccUncorrected": 0}
PORT = {"active": 1, "bandwidthOfLink": 50, "linkDrops": 0, "linkErrors": 0}
PRECISIONS = ("Fp64", "Fp32", "Tf32", "Fp16", "Bf16", "Fp8")
SPEEDS = [
    *(f"gflops{check}{precision}" for check in ("Known", "Agree") for precision in PRECISIONS),
    *(f"gops{unit}" for unit in ("KnownInt8", "AgreeInt8", "CoresFp32", "CoresFp64", "Integer")),
    *(f"gops{unit}" for unit in ("Transcendental", "Shuffle", "SharedMemory")),
    *(f"bandwidth{way}" for way in ("Memory", "ToHost", "FromHost", "ToPeer", "FromPeer")),
]
# The default limits of sdc, each of which leaves a baseline in the node's record.
JUDGED = ["gflopsKnownFp64", "gflopsAgreeBf16", "bandwidthMemory", "bandwidthToHost", "bandwidthFromHost"]
SUMMARY_BYTES = 2048

XXHASH = ctypes.CDLL("libxxhash.so.0")
XXHASH.XXH64.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]
XXHASH.XXH64.restype = ctypes.c_uint64


def as_line(document):
    return json.dumps(document, separators=(",", ":"))


def passed(node, measure_gpu):
    gpus = [identity(node, i) | {"measurements": WATCHED | measure_gpu()} for i in range(len(GPUS))]
    ports = [{"name": f"{name}:1", "measurements": PORT} for name in ADAPTERS]
    traits = {"links": "28 NV18", "powerLimit": "700 W"}
    return {"schema": 1, "verdict": "Passed", "reason": "", "devices": gpus + ports, "traits": traits}


def health(node):
    counts = {"gpusChecked": 8, "portsChecked": 10, "portsActive": 10, "cpusUsable": 224}
    return passed(node, dict) | {"measurements": counts, "inventory": INVENTORY}


@functools.cache
def sdc_on_this_machine():
    return json.loads(
        run(PROGRAMS / "burnin-worker", "sdc", "--backend=cpu", "--duration=1s").splitlines()[-1]
    )


def sdc(node):
    noise = random.Random(node)
    document = passed(node, lambda: {name: round(noise.gauss(5000, 20)) for name in SPEEDS})
    ranges = {}
    for name in JUDGED:
        speeds = {gpu["name"]: gpu["measurements"][name] for gpu in document["devices"][: len(GPUS)]}
        low, high = min(speeds, key=speeds.get), max(speeds, key=speeds.get)
        ranges[name] = [low, speeds[low], high, speeds[high], statistics.median(speeds.values()), len(speeds)]
    return sdc_on_this_machine() | document | {"ranges": ranges}


DOCUMENTS = {"health": health, "sdc": sdc}


def with_judged_figures_only(document):
    gpus = [
        gpu | {"measurements": {name: value for name, value in gpu["measurements"].items() if name in JUDGED}}
        for gpu in document["devices"][: len(GPUS)]
    ]
    return document | {"devices": gpus}


def summary_of(document):
    """As the worker cuts it for the termination message. The operator reads the rest from the pod's log."""
    uuids = [device["uuid"].lower().encode() for device in document["devices"] if "uuid" in device]
    tags = [f"{XXHASH.XXH64(uuid, len(uuid), 0) >> 24:010x}" for uuid in uuids]
    kept = {key: value for key, value in document.items() if key != "devices"}
    summary = as_line(kept | {"abridged": True, "gpus": tags})
    assert len(summary) <= SUMMARY_BYTES
    return summary
