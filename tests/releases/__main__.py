"""Stores what this build writes as the fixtures of a release. See CONTRIBUTING.md."""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

from releases.story import FIXTURES, KINDS, POOLS, Kubelets, webhook_role
from support.api import RESULTS, SDC, hpl
from support.burnin import Cli
from support.common import PROGRAMS, ROOT, eventually
from support.control_plane import ControlPlane
from support.fleet import Fleet, label_of, node_of
from support.operator import Operator
from support.receiver import Receiver

HEALTH = {"name": "health", "health": {}}
CUSTOM = {"name": "check", "custom": {"command": ["check"], "pass": ["OK"], "fail": ["FAULTY"]}}
WORKER_RUNS = {
    "health": "health --devices 0",
    "sdc": "sdc --backend cpu --duration 1s --seed 7 --kernels agree-fp64,memory",
    "corrupted": "sdc --backend cpu --duration 1s --seed 7 --kernels known-fp64 --inject bitflip",
    "custom": "custom --devices 0 --arg echo --arg FAULTY --pass OK --fail FAULTY",
    "training": "training --devices 0 --cpu-ranks 1 --steps 12 --fingerprint-interval 6",
}


def store_documents(folder):
    env = os.environ | {
        "PATH": f"{ROOT}/.tools/conda/torch/bin:{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT / "workload-images/training"),
    }
    for name, flags in WORKER_RUNS.items():
        summary = ["--termination-log", folder / f"{name}.summary.json"]
        command = [PROGRAMS / "burnin-worker", *flags.split(), *summary]
        output = subprocess.run(command, capture_output=True, text=True, env=env).stdout
        (folder / f"{name}.document.json").write_text(output.splitlines()[-1] + "\n")


def pool(name):
    return {"selector": {"matchLabels": {"pool": name}}}


def play(api, fleet, kubelets, cli):
    for name, size in POOLS.items():
        labels = {"pool": name, "nvidia.com/gpu.product": "H100"}
        fleet.add(*(f"{name}{i}" for i in range(size)), labels=labels)

    one_by_one = {"maxNodes": 1}
    api.start("done", nodes=pool("done"), tests=[HEALTH, SDC], concurrency=one_by_one)
    api.finish("done")
    api.start("trained", nodes=pool("trained"), tests=[{"name": "training", "training": {}}])
    api.finish("trained")
    cli.text("reference", "save", "good", "--campaign", "trained")
    api.schedule("weekly", template={"nodes": pool("weekly")}, every="168h", maxNodes=2)
    eventually(lambda: api.history("weekly0") and api.history("weekly1"))
    api.start("suspect", nodes=pool("suspect"), tests=[CUSTOM], concurrency=one_by_one, onFailure="Report")
    eventually(lambda: api.status("suspect").get("phase") == "Suspended")

    def is_caught(pod):
        if label_of(pod, "test") == "sdc":
            return node_of(pod) != "running0"
        return api.results("isolating").get(node_of(pod), {}).get("current", {}).get("purpose") == "Trial"

    kubelets.holds = is_caught
    api.start("running", nodes=pool("running"), tests=[HEALTH, SDC])
    api.start("isolating", nodes=pool("isolating"), tests=[hpl(2)], launcher="Job")
    eventually(lambda: api.waiting("running0", "running") == "AwaitingPeers")
    eventually(lambda: api.results("isolating")["isolating1"].get("current", {}).get("purpose") == "Trial")


def store_objects(api, folder):
    with open(folder / "objects.jsonl", "w") as file:
        for kind, (path, _) in KINDS.items():
            listed = api.get(path)
            for item in listed["items"]:
                del item["metadata"]["managedFields"], item["metadata"]["resourceVersion"]
                print(json.dumps({"apiVersion": listed["apiVersion"], "kind": kind} | item), file=file)


def store_cluster(folder, scratch):
    plane = ControlPlane(scratch)
    receiver = Receiver()
    receiver.answer = 503
    fleet = operator = None
    try:
        plane.start()
        api = plane.api
        api.must_kubectl("apply", "-f", "-", stdin=webhook_role())
        fleet = Fleet(api)
        fleet.behave = Kubelets(api, folder)
        kubeconfig = plane.write_kubeconfig(scratch / "kubeconfig", {"token": plane.operator_token()})
        operator = Operator(kubeconfig, scratch / "log", quarantine_budget=1, webhook_url=receiver.url)
        operator.wait_until_working()
        play(api, fleet, fleet.behave, Cli(api.kubeconfig, scratch))
        while True:
            before = api.items(RESULTS)
            operator.let_it_think()
            if api.items(RESULTS) == before:
                break
        operator.kill()
        store_objects(api, folder)
    finally:
        if operator:
            operator.kill()
        if fleet:
            fleet.stop()
        receiver.close()
        plane.stop()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", help="its commit, which names the folder")
    folder = FIXTURES / parser.parse_args().release
    folder.mkdir(parents=True)
    store_documents(folder)
    with tempfile.TemporaryDirectory() as scratch:
        store_cluster(folder, Path(scratch))


if __name__ == "__main__":
    main()
