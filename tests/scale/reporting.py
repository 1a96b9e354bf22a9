"""`burnin report` of a finished campaign, beside a client that only downloads the same objects."""

import statistics
import time

from scale.wire import Wire
from support.api import NODES, RECORDS, RESULTS
from support.common import PROGRAMS, run

FILES = [f"--file=report.{ending}" for ending in ("html", "json", "csv", "xml")]


def time_listing(wire, path):
    began = time.monotonic()
    size = sum(map(len, wire.pages(path)))
    return time.monotonic() - began, size


def time_report(plane, name, *options):
    """Through GNU time, since a child of this process would inherit its peak memory."""
    usage = plane.folder / "usage"
    command = ["time", "--format=%U %S %M", f"--output={usage}", PROGRAMS / "burnin", "report", "burn"]
    began = time.monotonic()
    # It exits with 0 only if every node has passed.
    run(*command, f"--kubeconfig={plane.api.kubeconfig}", *options, cwd=plane.folder)
    seconds = time.monotonic() - began
    user, system, kibibytes = map(float, usage.read_text().split())
    return {f"{name}Seconds": seconds, f"{name}CpuSeconds": user + system, f"{name}MiB": kibibytes / 1024}


def one_round(plane):
    wire = Wire(plane)
    seconds, size = time_listing(wire, f"{RESULTS}?fieldSelector=spec.campaign%3Dburn&")
    others = sum(time_listing(wire, f"{path}?")[0] for path in (NODES, RECORDS))
    figures = {"listedMiB": size / 2**20, "listSeconds": seconds, "listAllSeconds": seconds + others}
    figures |= time_report(plane, "report") | time_report(plane, "reportFiles", *FILES)
    return figures | {
        f"{name}TimesList": figures[f"{name}Seconds"] / seconds for name in ("report", "reportFiles")
    }


def report_trial(plane, count):
    rounds = [one_round(plane) for _ in range(count)]
    return {name: statistics.median(each[name] for each in rounds) for name in rounds[0]}
