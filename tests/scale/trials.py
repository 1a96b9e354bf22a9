"""Each trial starts from the same stored cluster."""

import contextlib
import json
import os
import queue
import shutil
import statistics
import time
from pathlib import Path

from scale.documents import JUDGED
from scale.kubelets import report
from scale.population import node_name
from scale.reporting import report_trial
from scale.wire import METADATA_ONLY, Wire
from support.api import CAMPAIGNS, NODES, PODS, RECORDS, RESULTS
from support.common import TESTING, eventually
from support.fleet import CORRUPTS, RUNNING, node_of
from support.operator import Operator
from support.reference import repeating

PATIENCE = 3600
HEALTH = {"name": "health", "health": {}, "timeout": "1h"}
SDC = {"name": "sdc", "sdc": {"duration": "1h"}}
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


@contextlib.contextmanager
def watching_peak(operator):
    """Yields a function that gives the peak. Pages of code that the kernel drops meanwhile still count."""
    peaks = dict.fromkeys(("RssAnon", "RssFile"), 0)

    def sample():
        for field, peak in peaks.items():
            peaks[field] = max(peak, mebibytes(operator, field))

    with repeating(sample, 0.05):
        yield lambda: max(mebibytes(operator, "VmHWM"), sum(peaks.values()))


def writes(operator):
    """Without the Lease's renewals, which are its only PUTs here."""
    sent = operator.metrics().items()
    return sum(
        count for series, count in sent if any(f'method="{m}"' in series for m in ("POST", "PATCH", "DELETE"))
    )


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


def pass_everywhere(plane, operator, kubelets, nodes, test):
    """All its pods end within seconds, which is the worst case for memory."""
    wire = Wire(plane)
    bound = f"{OURS},gpuburnin.io/test={test}&fieldSelector=spec.nodeName!=&resourceVersion=0"
    while len(pods := plane.api.items(bound)) < nodes:
        assert operator.process.poll() is None, operator.log()
        # Seldom, since each list takes the API server's time.
        time.sleep(nodes / 500)
    wire.send_all([report(pod, RUNNING)] for pod in pods)
    # A real test lasts long enough for its start to be noted.
    started = f'gpuburnin_campaign_nodes_testing{{campaign="burn",test="{test}"}}'
    eventually(lambda: operator.metrics().get(started) == nodes or time.sleep(2), PATIENCE)
    wire.send_all([[kubelets.passing(pod)] for pod in pods])


def stored_objects(plane, path):
    return (item for page in Wire(plane).pages(f"{path}?") for item in json.loads(page)["items"])


def check_what_is_stored(plane, nodes):
    statuses = (record["status"] for record in stored_objects(plane, RECORDS))
    assert sum("inventory" in each and len(each["baselines"]) == len(JUDGED) for each in statuses) == nodes
    runs = (run for result in stored_objects(plane, RESULTS) for run in result["status"]["runs"])
    assert not any(run.get("abridged") for run in runs), "some logs were not read"
    firsts = (plane.api.items(f"{path}?limit=1")[0] for path in (CAMPAIGNS, RESULTS, RECORDS))
    return {
        "etcdMiB": (plane.folder / "etcd/member/snap/db").stat().st_size / 2**20,
        "largestObjectBytes": max(len(json.dumps(each, separators=(",", ":"))) for each in firsts),
    }


def run_to_the_end(plane, operator, kubelets, nodes):
    for test in (HEALTH, SDC):
        pass_everywhere(plane, operator, kubelets, nodes, test["name"])
    assert plane.api.finish(timeout=PATIENCE)["summary"]["passed"] == nodes
    figures = {"wholeCpuSeconds": cpu_seconds(operator)} | check_what_is_stored(plane, nodes)
    operator.let_it_think()
    before = writes(operator)
    time.sleep(10)
    return figures | {
        "writesPerNode": before / nodes,
        "writesAtRest": writes(operator) - before,
    }


def operator_trial(plane, kubelets, nodes, report_rounds):
    """Returns its figures, and its writes for `bare_trial`. The campaign ends only if it is reported."""
    with restored(plane), operating(plane) as operator:
        idle = mebibytes(operator, "VmRSS")
        seconds = seconds_until_every_pod(plane, nodes, lambda: plane.api.start(tests=[HEALTH, SDC]))
        figures = {
            "idleMiB": idle,
            "seconds": seconds,
            "cpuSeconds": cpu_seconds(operator),
            "startMiB": mebibytes(operator, "VmHWM"),
        }
        made = writes_that_started_the_pods(plane)
        if report_rounds:
            with watching_peak(operator) as peak:
                figures |= run_to_the_end(plane, operator, kubelets, nodes) | {"peakMiB": peak()}
            print(f"# {nodes} nodes, campaign: {json.dumps(figures)}", flush=True)
            figures |= report_trial(plane, report_rounds)
        return figures, made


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
        plane.api.start(tests=[SDC])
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
