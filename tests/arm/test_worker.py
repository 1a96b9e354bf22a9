"""The cross-compiled worker, under QEMU."""

import json
import os
import subprocess

import pytest

from support.common import PROGRAMS

# QEMU computes floating point in software, so one CPU and little memory keep this short.
SDC = "sdc --backend=cpu --duration=100ms --memory-percent=1 --seed=7 --hang-timeout=10m"


def result_of(worker, flags, **variables):
    cpus = ",".join(map(str, sorted(os.sched_getaffinity(0))[:1]))
    command = ["taskset", "--cpu-list", cpus, worker, *flags.split()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, env=os.environ | variables)
    print(done.stdout, done.stderr)
    document = json.loads(done.stdout.splitlines()[-1])
    assert done.returncode == {"Passed": 0, "Failed": 1, "Inconclusive": 3}[document["verdict"]]
    return document


@pytest.fixture
def worker(target):
    return target.emulated(target.build / "bin/burnin-worker")
