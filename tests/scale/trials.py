"""Each trial starts from the same stored cluster."""

import contextlib
import functools
import json
import os
import queue
import shutil
import statistics
import time
from pathlib import Path

from scale.population import digest, node_name
from scale.wire import METADATA_ONLY, Wire
from support.api import CAMPAIGNS, NODES, PODS, RECORDS, RESULTS
from support.common import ROOT, TESTING, eventually, run
from support.fleet import CORRUPTS, RUNNING, exits, node_of, status_of
from support.operator import Operator

PATIENCE = 3600
WORKER = ROOT / "build/bin/burnin-worker"
OURS = PODS + "?labelSelector=gpuburnin.io/run"
# The scheduler's default of 50 a second would set the pace.
UNTHROTTLED = ["--kube-api-qps=1000", "--kube-api-burst=1000"]


@contextlib.contextmanager
def restored(plane):
    shutil.rmtree(plane.folder / "etcd", ignore_errors=True)
    shutil.copytree(plane.folder / "populated", plane.folder / "etcd")
    try:
        plane.start_etcd()
        plane.start_api_server()
        plane.start_controller("kube-scheduler", *UNTHROTTLED)
        yield
    finally:
        plane.stop()


@contextlib.contextmanager
def operating(plane):
    kubeconfig = plane.write_kubeconfig(
        plane.folder / "operator.kubeconfig", {"token": plane.operator_token()}
    )
    operator = Operator(kubeconfig, plane.folder / "operator.log", start_grace="1h", quarantine_budget="100%")
    try:
        eventually(operator.decided_at, PATIENCE)
        yield operator
    finally:
        operator.kill()


def cpu_seconds(operator):
    fields = Path(f"/proc/{operator.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def mebibytes(operator, field):
    status = Path(f"/proc/{operator.process.pid}/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) / 1024


def writes(operator):
    """Without the Lease's renewals, which are its only PUTs here."""
    sent = operator.metrics().items()
    return sum(
        count for series, count in sent if any(f'method="{m}"' in series for m in ("POST", "PATCH", "DELETE"))
    )


def start_campaign(plane):
    plane.api.start(tests=[{"name": "sdc", "sdc": {"duration": "1h"}}])


def seconds_until_every_pod(plane, nodes, start):
    made = set()
    with Wire(plane).watching(OURS, lambda _, pod: made.add(pod["metadata"]["name"]), METADATA_ONLY):
        began = time.monotonic()
        start()
        eventually(lambda: len(made) >= nodes, PATIENCE)
        return time.monotonic() - began


def writes_that_started_the_pods(plane):
    """For each node, the four requests that make what the operator has stored."""

    def manifest(stored, kind):
        kept = ("name", "labels", "annotations", "ownerReferences")
        metadata = {key: value for key, value in stored["metadata"].items() if key in kept}
        return kind | {
            "metadata": metadata,
            "spec": {k: v for k, v in stored["spec"].items() if k != "nodeName"},
        }

    pods = {pod["metadata"]["name"]: pod for pod in plane.api.items(OURS)}
    annotations = plane.api.node(node_name(0))["metadata"]["annotations"]
    taints = [{"key": TESTING, "value": annotations["gpuburnin.io/reserved-by"], "effect": "NoSchedule"}]
    return [
        [
            ("POST", RESULTS, manifest(result, {"apiVersion": result["apiVersion"], "kind": result["kind"]})),
            (
                "PATCH",
                f"{NODES}/{result['spec']['node']}",
                {"metadata": {"annotations": annotations}, "spec": {"taints": taints}},
            ),
            ("PATCH", f"{RESULTS}/{result['metadata']['name']}/status", {"status": result["status"]}),
            ("POST", PODS, manifest(pods[result["status"]["current"]["name"]], {})),
        ]
        for result in plane.api.items(RESULTS)
    ]


def report(pod, outcome):
    return ("PATCH", f"{PODS}/{pod['metadata']['name']}/status", {"status": status_of(pod, outcome)})


@functools.cache
def summary_of_the_worker():
    return json.loads(run(WORKER, "sdc", "--backend=cpu", "--duration=1s").splitlines()[-1])


def passing(pod):
    devices = [{"name": f"gpu{i}", "uuid": f"GPU-{digest(node_of(pod))[:35]}{i}"} for i in range(8)]
    return exits(0, summary_of_the_worker() | {"devices": devices})


def run_to_the_end(plane, operator, nodes):
    wire = Wire(plane)
    eventually(lambda: time.sleep(2) or not plane.api.items(OURS + "&fieldSelector=spec.nodeName="), PATIENCE)
    pods = plane.api.items(OURS)
    wire.send_all([report(pod, RUNNING)] for pod in pods)
    # A real test lasts long enough for its start to be noted.
    eventually(lambda: writes(operator) >= 5 * nodes or time.sleep(2), PATIENCE)
    wire.send_all([report(pod, passing(pod))] for pod in pods)
    assert plane.api.finish(timeout=PATIENCE)["summary"]["passed"] == nodes
    stored = [
        *plane.api.items(CAMPAIGNS),
        *(plane.api.items(f"{path}?limit=1")[0] for path in (RESULTS, RECORDS)),
    ]
    operator.let_it_think()
    before = writes(operator)
    time.sleep(10)
    return {
        "peakMiB": mebibytes(operator, "VmHWM"),
        "writesPerNode": before / nodes,
        "writesAtRest": writes(operator) - before,
        "largestObjectBytes": max(len(json.dumps(each)) for each in stored),
    }


def operator_trial(plane, nodes, to_the_end):
    """Returns its figures, and its writes for `bare_trial`."""
    with restored(plane), operating(plane) as operator:
        idle = mebibytes(operator, "VmRSS")
        seconds = seconds_until_every_pod(plane, nodes, lambda: start_campaign(plane))
        figures = {
            "idleMiB": idle,
            "seconds": seconds,
            "cpuSeconds": cpu_seconds(operator),
            "startMiB": mebibytes(operator, "VmHWM"),
        }
        made = writes_that_started_the_pods(plane)
        return figures | (run_to_the_end(plane, operator, nodes) if to_the_end else {}), made


def bare_trial(plane, made):
    with restored(plane):
        wire = Wire(plane, plane.operator_token())
        # As the operator's first lists do, this waits for the server's caches.
        plane.api.items(f"{NODES}?limit=1&resourceVersion=0&labelSelector=absent")
        return seconds_until_every_pod(plane, len(made), lambda: wire.send_all(made))


def failure_trial(plane, nodes):
    """One pod after another fails, for as long as others are still being started."""
    bound, tainted, made = queue.Queue(), queue.Queue(), set()
    wire = Wire(plane)
    delays, patches = [], []

    def on_pod(_, pod):
        made.add(pod["metadata"]["name"])
        if node_of(pod) and pod["status"]["phase"] == "Pending":
            bound.put(pod)

    def time_a_patch():
        began = time.monotonic()
        wire.send("PATCH", f"{NODES}/{node_name(0)}", {"metadata": {"annotations": {"probe": str(began)}}})
        patches.append(time.monotonic() - began)

    failed = f"{NODES}?labelSelector=gpuburnin.io/verdict=Failed"
    with (
        restored(plane),
        operating(plane),
        wire.watching(OURS, on_pod),
        wire.watching(
            failed, lambda kind, _: kind == "ADDED" and tainted.put(time.monotonic()), METADATA_ONLY
        ),
    ):
        start_campaign(plane)
        while len(made) < nodes and len(delays) < 200:
            wire.send(*report(bound.get(timeout=PATIENCE), CORRUPTS))
            reported = time.monotonic()
            delays.append(tainted.get(timeout=PATIENCE) - reported)
            # Until the operator is back at its bulk work.
            time.sleep(0.1)
            time_a_patch()
    return {
        "failures": len(delays),
        "taintMedianSeconds": statistics.median(delays),
        "taintP99Seconds": percentile_99(delays),
        "patchMedianSeconds": statistics.median(patches),
        "patchP99Seconds": percentile_99(patches),
    }


def percentile_99(values):
    return sorted(values)[(99 * len(values) - 1) // 100]
