"""Made-up GPU nodes whose workers report what real ones do: serials, speeds, counters and findings."""

import hashlib
import random

from support.api import PODS
from support.fleet import RUNNING, label_of, leads, node_of, reports

RACK = "example.com/rack"
PRODUCT = "NVIDIA-H100-80GB-HBM3"
SDC = {"name": "sdc", "sdc": {"duration": "10m"}}
HPL = {"name": "hpl", "hpl": {}}
PAIRS = {"name": "nccl", "nccl": {}, "groups": {"pattern": "AllPairs"}}
LADDER = HPL | {"groups": {"pattern": "Ladder"}}
REPLAY = "burnin-worker sdc --seed 7 --devices 3"
# Markup for HTML and XML, a terminal's escape sequence, a formula, and a character that XML forbids.
AWKWARD = '=1+1 <b id="injected">&amp;</b> ]]> \x1b[31m"red",\x07 größer'


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()


def identity(node, index, generation=0):
    digits = digest(f"{node}/{index}/{generation}")
    return {
        "name": f"gpu{index}",
        "model": "NVIDIA H100 80GB HBM3",
        "uuid": f"GPU-{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:32]}",
        "serial": f"165{int(digits[32:44], 16) % 10**10:010}",
        "pciAddress": f"0000:{0x18 + 0x1B * index:02x}:00.0",
    }


def inventory(gpus=8, memory=2015, vbios="96.00.74"):
    """`vbios` is that of gpu3."""
    node = {"board": "DGX H100", "cores": "112", "memory": str(memory), "kernel": "6.8.0-52"}
    by_vbios = {}
    for index in range(gpus):
        by_vbios.setdefault(vbios if index == 3 else "96.00.74", []).append(f"gpu{index}")
    return [{"kind": "node", "values": node}] + [
        {"kind": "gpu", "names": names, "values": {"vbios": version}} for version, names in by_vbios.items()
    ]


class Hall:
    """A node is healthy unless it is in `corrupt` (with its finding's message), `lost`, `slow` or `held`."""

    def __init__(self, api, fleet):
        self.api = api
        self.fleet = fleet
        self.corrupt = {}
        self.lost = set()
        self.slow = set()
        self.held = set()
        self.bad_link = set()
        # Nodes that cannot reach the others.
        self.cut_off = set()
        self.wrong_in_hpl = set()
        # By node, the GPUs that have been replaced.
        self.swapped = {}
        # By node, the arguments of `inventory`.
        self.parts = {}
        self.log = "sdc: 8 devices, seed 7\nknown-fp64: gpu3 differs from the exact answer at row 5120\n"
        fleet.behave = self.behave

    def add(self, *names, rack="r1", **spec):
        self.fleet.add(*names, labels={RACK: rack, "nvidia.com/gpu.product": PRODUCT}, **spec)

    def serial(self, node, index=3):
        return self.gpu(node, index)["serial"]

    def gpu(self, node, index):
        return identity(node, index, int(index in self.swapped.get(node, [])))

    def behave(self, pod):
        node = node_of(pod)
        group = {node}
        if "ownerReferences" in pod["metadata"] and pod["metadata"]["ownerReferences"][0]["kind"] == "Job":
            run = self.api.items(f"{PODS}?labelSelector=gpuburnin.io/run={label_of(pod, 'run')}")
            arguments = pod["spec"]["containers"][0]["args"]
            group = {node_of(each) for each in run} - {None}
            if len(group) < int(arguments[arguments.index("--nodes") + 1]):
                return RUNNING
        if node in self.held:
            return RUNNING
        image = pod["spec"]["containers"][0]["image"]
        pulled = {"container": {"imageID": f"{image.split(':')[0]}@sha256:{digest(image)}"}}
        return self.outcome(pod, node, group) | pulled

    def outcome(self, pod, node, group):
        kind = pod["spec"]["containers"][0]["args"][0]
        noise = random.Random(f"{kind}/{sorted(group)}")
        devices = [self.gpu(node, index) for index in range(8)]
        if not leads(pod):
            return reports("Passed", "Passed", measurements={"seconds": 60}, devices=devices)
        pace = 0.8 if group & self.slow else 1
        if group == self.bad_link:
            return reports("Failed", "WrongResult", message="8 wrong values")
        if group & self.cut_off and group - self.cut_off:
            return reports("Inconclusive", "ToolFailed", message="a transfer timed out")
        if kind == "hpl" and group == {node} and node in self.wrong_in_hpl:
            return reports("Failed", "WrongResult", message="the residual is 3e9", devices=devices)
        if kind == "health":
            parts = inventory(**self.parts.get(node, {}))
            return reports("Passed", "Passed", measurements={"seconds": 2}, devices=devices, inventory=parts)
        if kind == "rdma":
            return reports("Inconclusive", "NoAdapters", message="no adapter was found")
        if kind == "nccl":
            figures = {"bandwidthAllReduce": noise.gauss(372, 2) * pace}
            traits = {"transport": "InfiniBand", "adapters": "mlx5_0"} if len(group) > 1 else {}
            return reports("Passed", "Passed", measurements=figures, devices=devices, traits=traits)
        if kind == "hpl":
            speed = noise.gauss(361_000, 1500) * pace * 0.97 ** (len(group).bit_length() - 1)
            figures = {"gflops": speed * len(group), "gflopsPerNode": speed, "gflopsPerDevice": speed / 8}
            problem = {"n": str(264192 * len(group)), "nb": "1024", "p": "4", "q": str(2 * len(group))}
            told = {"parameters": problem, "log": f"WC0 {problem['n']} 1024 PASSED\n"}
            return reports("Passed", "Passed", measurements=figures, devices=devices, **told)
        for device in devices:
            device["measurements"] = {
                "gflopsKnownFp64": noise.gauss(58_000, 300),
                "bandwidthMemory": noise.gauss(3050, 12),
                "peakCelsius": round(noise.gauss(71, 2)),
                "eccCorrected": 212 if node in self.corrupt and device["name"] == "gpu3" else 0,
            }
        total = sum(device["measurements"]["gflopsKnownFp64"] for device in devices)
        document = {
            "measurements": {"gflopsPerNode": total},
            "devices": devices,
            "parameters": {"seed": "7", "software": "driver 570.86, CUDA 12.9"},
        }
        if node not in self.corrupt and node not in self.lost:
            return reports("Passed", "Passed", **document)
        reason = "DataCorruption" if node in self.corrupt else "GpuLost"
        message = self.corrupt.get(node, "gpu3 has fallen off the bus")
        details = {"uuid": devices[3]["uuid"], "kernel": "known-fp64", "replay": REPLAY}
        finding = {"device": "gpu3", "reason": reason, "message": message, "details": details}
        return reports("Failed", reason, message=message, findings=[finding], log=self.log, **document)
