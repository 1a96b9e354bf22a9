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


def test_every_kernel_computes_rightly(worker):
    result = result_of(worker, SDC)

    assert result["verdict"] == "Passed"
    assert result["measurements"]["productsChecked"] > 0
    native = result_of(PROGRAMS / "burnin-worker", SDC)
    assert result["devices"][0]["measurements"].keys() == native["devices"][0]["measurements"].keys()
    # Or nodes of the two architectures would be compared with each other.
    assert result["fingerprints"]["key"] != native["fingerprints"]["key"]


def test_the_exact_kernels_give_the_same_bits_on_both_architectures(worker):
    flags = f"{SDC} --kernels=cores-fp32,cores-fp64,integer,shuffle,shared-memory"
    emulated, native = (result_of(each, flags) for each in (worker, PROGRAMS / "burnin-worker"))

    assert emulated["fingerprints"]["byStep"][0] == native["fingerprints"]["byStep"][0]


@pytest.mark.parametrize(
    ("fault", "kernel"),
    [("bitflip", "known-fp64"), ("one-unit", "integer"), ("memory", "memory")],
)
def test_a_planted_fault_is_found(worker, fault, kernel):
    result = result_of(worker, f"{SDC} --kernels={kernel} --inject={fault}")

    assert (result["verdict"], result["findings"][0]["details"]["kernel"]) == ("Failed", kernel)


def test_the_cuda_back_end_loads_and_finds_no_driver(worker, target):
    result = result_of(
        worker, "sdc --backend=cuda --duration=1s", QEMU_SET_ENV=f"LD_LIBRARY_PATH={target.build}/cuda"
    )

    assert (result["verdict"], result["reason"]) == ("Inconclusive", "BackendUnavailable")
    assert "no NVIDIA driver was found" in result["message"]
