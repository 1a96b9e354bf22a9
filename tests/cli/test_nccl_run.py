"""The nccl test on one node, with the real worker and a stand-in for mpirun."""

import pytest
from cli.tools import calls_of, campaign_of, install, verdict_of, work

from support.burnin import samples

TABLE = """\
#  Rank  0 Group  0 Pid 70 on gpu-1 device  0 [0x18] NVIDIA H100
#  Rank  1 Group  0 Pid 71 on gpu-1 device  1 [0x2a] NVIDIA H100
#   size  count   type  redop  root  time   algbw   busbw #wrong  time   algbw   busbw #wrong
   16384   4096  float    sum    -1  21.5  240.00  240.00      0  21.4  250.00  250.00      0
# Out of bounds values : 0 OK
# Avg bus bandwidth    : 245.00
"""
CUDA_FAILURE = "gpu-1: Test CUDA failure common.cu:90 '{}'\n"


def has_nccl(burnin, output, code=0):
    burnin.has_gpus(*["81920"] * 4)
    (burnin.folder / "output").write_text(output)
    install(burnin, "mpirun", f"cat output; exit {code}")
    for name in ("all_reduce_perf", "all_gather_perf", "alltoall_perf"):
        install(burnin, name, "")


def all_reduce(burnin):
    return work(burnin, "nccl", "--devices", 4, "--collective", "AllReduce")


def test_a_campaigns_settings_reach_mpirun(burnin):
    has_nccl(burnin, TABLE)
    nccl = {
        "collectives": ["AllToAll"],
        "messageSize": "24Mi",
        "pin": False,
        "mpirunOptions": ["--tag-output"],
    }

    outcome = burnin.outcome(campaign_of(nccl=nccl, devices={"count": 2}))

    assert outcome["verdict"] == "Passed"
    assert outcome["tests"][0]["measurements"] == {"bandwidthAllToAll": 250}
    [call] = calls_of(burnin, "mpirun")
    assert all(
        words in call for words in ("-np 2 ", " --tag-output ", "alltoall_perf -b 6144 -e 25165824 -f 4")
    )


@pytest.mark.parametrize(
    ("output", "code", "reason"),
    [
        (TABLE.rstrip(), 0, "NoResult"),
        ("", 0, "NoResult"),
        (TABLE.replace("      0", "    N/A"), 0, "NoEvidence"),
        (TABLE.replace("Rank  1", "Rank  0") * 4, 0, "ToolMissing"),
        (TABLE.replace("245.00", "245.00 FAILED"), 1, "BelowMinimum"),
        (CUDA_FAILURE.format("out of memory"), 2, "OutOfMemory"),
        (CUDA_FAILURE.format("CUDA driver version is insufficient"), 2, "DriverMismatch"),
        (CUDA_FAILURE.format("uncorrectable NVLink error detected"), 2, "ToolFailed"),
        ('mpirun: Error: unknown option "--fast"\n', 1, "LaunchFailed"),
        (TABLE, 1, "ToolFailed"),
    ],
    ids=lambda value: value if str(value).isalnum() else "output",
)
def test_a_run_that_proves_nothing_says_why(burnin, output, code, reason):
    has_nccl(burnin, output, code)

    assert verdict_of(all_reduce(burnin)) == f"Inconclusive/{reason}"


def test_real_logs_get_their_verdicts(burnin):
    verdicts = {"passed": "Passed", "failed": "Failed", "incomplete": "Inconclusive"}
    for log, expected in samples("nccl").items():
        has_nccl(burnin, log.read_text())

        document = all_reduce(burnin)

        if "validation: 0" in log.read_text():
            assert verdict_of(document) == "Inconclusive/NoEvidence", log
            continue
        assert document["verdict"] == verdicts[expected["status"]], log
        if expected["status"] == "passed":
            assert 0 < document["measurements"]["bandwidthAllReduce"] <= expected["peakBusBandwidth"], log
