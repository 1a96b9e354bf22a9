"""Measures the operator on a real etcd, API server and scheduler. See docs/scale.md."""

import argparse
import json
import shutil
import statistics
import tempfile
from pathlib import Path

from scale.population import node_name, populate
from scale.trials import bare_trial, failure_trial, operator_trial
from scale.wire import Wire
from support.control_plane import ControlPlane

PODS_OF_OTHERS_PER_NODE = 4


def measure(folder, nodes, rounds):
    plane = ControlPlane(folder, audited=False)
    try:
        plane.start()
        plane.kill("kube-controller-manager")
        plane.kill("kube-scheduler")
        populate(Wire(plane), nodes, PODS_OF_OTHERS_PER_NODE * nodes)
        figures = {
            "nodes": nodes,
            "nodeBytes": len(json.dumps(plane.api.node(node_name(0)), separators=(",", ":"))),
        }
    finally:
        plane.stop()
    shutil.move(folder / "etcd", folder / "populated")

    trials = []
    for number in range(rounds):
        trial, made = operator_trial(plane, nodes, to_the_end=number == 0)
        trial["bareSeconds"] = bare_trial(plane, made)
        trial["timesBare"] = trial["seconds"] / trial["bareSeconds"]
        print(f"# {nodes} nodes, round {number + 1}: {json.dumps(trial)}", flush=True)
        trials.append(trial)
    figures |= {name: statistics.median(each[name] for each in trials if name in each) for name in trials[0]}
    figures |= failure_trial(plane, nodes)
    return figures | {"taintP99TimesPatch": figures["taintP99Seconds"] / figures["patchMedianSeconds"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, nargs="+", default=[500, 5000])
    parser.add_argument("--rounds", type=int, default=3, help="of the operator and the bare client in turn")
    options = parser.parse_args()
    columns = []
    for nodes in options.nodes:
        with tempfile.TemporaryDirectory() as folder:
            columns.append(measure(Path(folder), nodes, options.rounds))
    for name in columns[0]:
        print(f"{name:22}" + "".join(f"{column[name]:12.6g}" for column in columns))


main()
