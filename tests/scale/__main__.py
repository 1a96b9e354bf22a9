"""Measures the operator and `burnin report` on a real etcd, API server and scheduler."""

import argparse
import json
import os
import shutil
import statistics
import tempfile
from pathlib import Path

from scale.kubelets import Kubelets
from scale.population import node_name, populate
from scale.trials import bare_trial, failure_trial, operator_trial
from scale.wire import Wire
from support.control_plane import ControlPlane

PODS_OF_OTHERS_PER_NODE = 4


def measure(plane, kubelets, nodes, rounds):
    try:
        plane.start()
        plane.kill("kube-controller-manager")
        plane.kill("kube-scheduler")
        populate(Wire(plane), nodes, PODS_OF_OTHERS_PER_NODE * nodes, kubelets.server_port)
        figures = {
            "nodes": nodes,
            "nodeBytes": len(json.dumps(plane.api.node(node_name(0)), separators=(",", ":"))),
        }
    finally:
        plane.stop()
    shutil.move(plane.folder / "etcd", plane.folder / "populated")

    trials = []
    for number in range(rounds):
        trial, made = operator_trial(plane, kubelets, nodes, report_rounds=0 if number else rounds)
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
    parser.add_argument("--rounds", type=int, default=3, help="of each program and its bare client in turn")
    parser.add_argument(
        "--every-figure", action="store_true", help="of each GPU and port, not only the judged ones; slower"
    )
    options = parser.parse_args()
    # The largest that etcd recommends. Its default is 2 GiB.
    os.environ["ETCD_QUOTA_BACKEND_BYTES"] = str(8 << 30)
    columns = []
    for nodes in options.nodes:
        with tempfile.TemporaryDirectory() as folder:
            plane = ControlPlane(Path(folder), audited=False)
            with Kubelets(plane, options.every_figure).serving() as kubelets:
                columns.append(measure(plane, kubelets, nodes, options.rounds))
    for name, first in columns[0].items():
        growth = f"{columns[-1][name] / first:10.1f} times" if first and len(columns) > 1 else ""
        print(f"{name:24}" + "".join(f"{column[name]:12.6g}" for column in columns) + growth)


main()
