"""`burnin verify` on real logs from ../shared/samples, and on small made-up ones."""

import gzip
import json
import os
import subprocess
from collections.abc import Callable
from typing import Any

import pytest

from support.burnin import SAMPLES
from support.common import PROGRAMS

PROGRAM = PROGRAMS / "burnin"
KINDS = ("hpl", "nccl", "dcgm", "xid", "cp-bench")

NCCL = """\
# nThread 1 nGpus 1 minBytes 8 maxBytes 8 validation: 1
#  Rank  0 Group  0 Pid 11 on gpu-a device  0 [0x07] Some GPU
  1024  256  float  sum  -1  20.5  50.00  75.00  0  20.1  51.00  76.50  0
# Out of bounds values : 0 OK
# Avg bus bandwidth    : 75.75
#
"""
DCGM_TABLE = """\
| Diagnostic | Result                       |
| GPU Memory | Fail - GPU: 1                |
| Warning    | GPU 1 had a memory mismatch  |
+------------+------------------------------+
"""
XID = "[  10.000001] NVRM: Xid (PCI:0000:1b:00): 48, pid=1, name=a, An uncorrectable error\n"


def hpl(seconds=50.0, gflops=108000, host="gpu-a", verdict="PASSED"):
    passed = int(verdict == "PASSED")
    return f"""\
INFO: host={host} rank=0 lrank=0
HPLinpack 2.1
N      :  200000
NB     :     288
P      :       4
Q      :       2
WR01L8R2  200000  288  4  2  {seconds:.2f}  {gflops:.3e}
||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)=  0.002 ...... {verdict}
  {passed} tests completed and passed residual checks,
  {1 - passed} tests completed and failed residual checks,
End of Tests.
"""


def dcgm(status, error_id=0, message="why"):
    result = {"entity_id": 2, "status": status, "warnings": [{"error_id": error_id, "warning": message}]}
    tests = [{"name": "memory", "results": [result]}]
    return json.dumps({"DCGM Diagnostic": {"test_categories": [{"tests": tests}]}}, indent=2) + "\n"


@pytest.fixture
def verify(tmp_path):
    def run(files, *arguments, stdin=b""):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        command = [PROGRAM, "verify", *(arguments or files)]
        done = subprocess.run(command, cwd=tmp_path, input=stdin, capture_output=True, timeout=120)
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    return run


@pytest.fixture
def entries(verify):
    return lambda content: json.loads(verify({"log": content}, "log", "-o", "json")[1])["files"]


@pytest.fixture
def samples():
    if not SAMPLES.exists():
        pytest.skip("../shared/samples is absent, so no real log was read")
    return json.loads((SAMPLES / "expected.json").read_text())


def stamped(log):
    return b"".join(
        b"2026-01-02T03:04:%02d.5Z [n-1] %s" % (i % 60, line) for i, line in enumerate(log.splitlines(True))
    )


SAVED = {
    "as it is": lambda log: log,
    "CRLF": lambda log: log.replace(b"\n", b"\r\n"),
    "CR": lambda log: log.replace(b"\n", b"\r"),
    "time stamps": stamped,
    "rank tags": lambda log: b"[1,0]<stdout>:" + log.replace(b"\n", b"\n[1,0]<stdout>:"),
    "colour": lambda log: log.replace(b"\n", b"\x1b[0m\n\x1b[32m"),
    "in a ticket": lambda log: (
        b'Here is "the log {\n```\n    ' + log.replace(b"\n", b"\n    ") + b"\n```\nBye\n"
    ),
    "from a web page": lambda log: log.replace(b" ", b"\xc2\xa0"),
    "by PowerShell": lambda log: log.decode().replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("saved", SAVED)
def test_every_sample_gives_its_expected_answer(verify, samples, saved):
    wanted = {sample["file"]: sample["expect"] for sample in samples if sample["file"].split("/")[0] in KINDS}
    files = {name: SAVED[saved]((SAMPLES / name).read_bytes()) for name in wanted}
    code, output, errors = verify(files, *KINDS, "-o", "json")
    found = json.loads(output)["files"]
    assert (code, errors, sorted(entry["file"] for entry in found)) == (1, "", sorted(wanted))
    for entry in found:
        kind, expect = entry["file"].split("/")[0], wanted[entry["file"]]
        expect = {"file": entry["file"], "kind": kind} | ({"events": expect} if kind == "xid" else expect)
        assert {field: entry.get(field, "absent") for field in expect} == expect


def test_samples_of_other_kinds_are_unknown(verify, samples):
    others = [SAMPLES / sample["file"] for sample in samples if sample["file"].split("/")[0] not in KINDS]
    code, output, _ = verify({}, *others, "-o", "json")
    assert (code, {entry["kind"] for entry in json.loads(output)["files"]}) == (2, {"unknown"})


@pytest.mark.parametrize(
    ("log", "kind", "status", "code"),
    [
        (hpl(), "hpl", "passed", 0),
        (hpl(verdict="FAILED"), "hpl", "failed", 1),
        (hpl()[:-5], "hpl", "incomplete", 3),
        (NCCL, "nccl", "passed", 0),
        (NCCL.replace("0 OK", "2 FAILED"), "nccl", "failed", 1),
        (NCCL[:-4], "nccl", "incomplete", 3),
        (NCCL.replace("75.00", "0.00").replace("76.50", "0.00").replace("75.75", "0"), "nccl", "passed", 3),
        (dcgm("Pass"), "dcgm", "passed", 0),
        (dcgm("Fail", 58), "dcgm", "failed", 1),
        (dcgm("Fail", 29), "dcgm", "failed", 3),
        (dcgm("Fail", 999), "dcgm", "failed", 3),
        (dcgm("Pass", 56), "dcgm", "passed", 3),
        (DCGM_TABLE, "dcgm", "failed", 1),
        (XID, "xid", "failed", 1),
        (XID.replace("48", "13"), "xid", "passed", 0),
        ("[    5.000001] NVRM: loading NVIDIA UNIX Kernel Module\n", "xid", "passed", 0),
        ("[    5.000001] usb 1-1: new device\n", "xid", "incomplete", 3),
        ("Jan  2 03:04:05 gpu-a kernel: usb 1-1: new device\n", "xid", "incomplete", 3),
    ],
    ids=lambda value: str(value)[:10],
)
def test_kind_comes_from_content_and_exit_code_from_verdict(verify, log, kind, status, code):
    found, output, _ = verify({}, "-", "-o", "json", stdin=log.encode())
    (entry,) = json.loads(output)["files"]
    assert (entry["kind"], entry["status"], found) == (kind, status, code)
    assert verify({"any.txt": log})[0] == code


def test_hpl_jobs_are_summed_up_by_configuration(verify):
    speeds = [108000, 109700, 108500, 109000, 109300]
    files = {f"runs/{i}.out": hpl(5.4e6 / speed, speed, f"gpu-{i % 2}") for i, speed in enumerate(speeds)}
    code, output, _ = verify(files, "runs")
    assert code == 0
    assert "WR01L8R2 200000 288 4x2 5 0 0 0 0 109700 108000 1.55% gpu-0,gpu-1" in " ".join(output.split())

    files |= {"runs/slow.out": hpl(54, 100000, "gpu-9"), "runs/dead.out": hpl().split("WR01")[0]}
    code, output, _ = verify(files, "runs", "--slow-factor", "1.05", "-o", "json")
    report = json.loads(output)
    assert code == 1
    assert [(entry["file"], entry["hosts"]) for entry in report["files"] if entry["slow"]] == [
        ("runs/slow.out", ["gpu-9"])
    ]
    (row,) = report["summary"]["hpl"]
    assert [row[name] for name in ("total", "slow", "failed", "unknown", "incomplete")] == [7, 1, 0, 0, 1]
    assert verify({}, "runs", "--slow-factor", "1.2")[0] == 3


def test_a_dcgm_run_that_skipped_all_of_the_hardware_does_not_pass(verify):
    def category(name, test, status):
        return {"category": name, "tests": [{"name": test, "results": [{"entity_id": 0, "status": status}]}]}

    def code_of(*categories):
        return verify(
            {"log": json.dumps({"DCGM Diagnostic": {"test_categories": categories}}, indent=2)}, "log"
        )[0]

    software = category("Deployment", "software", "Pass")
    assert code_of(software) == 0
    assert code_of(software, category("Hardware", "memory", "Skip")) == 3


def test_hpl_speeds_are_judged_as_a_campaign_would(verify):
    def judged(*logs):
        files = {f"{i}.out": "".join(hpl(5.4e6 / each, each) for each in log) for i, log in enumerate(logs)}
        report = json.loads(verify(files, *files, "-o", "json")[1])
        assert report["summary"]["slowFactor"] is None
        return report["files"]

    usual = [[100000]] * 3
    assert [entry["verdict"] for entry in judged(*usual, [106000])] == ["Passed"] * 4
    behind = judged(*usual, [95000])[3]
    assert (behind["verdict"], behind["notes"]) == (
        "Passed",
        ["5.0% below the usual 100000 GFLOPS in 1 of 1 runs"],
    )
    once = judged(*usual, [88000])[3]
    assert (once["verdict"], once["slow"]) == ("Inconclusive", 1)
    assert once["problem"].endswith("so run it again")
    thrice = judged(*usual, [88000] * 3)[3]
    assert (thrice["verdict"], thrice["problem"]) == (
        "Failed",
        "slow: 12.0% below the usual 100000 GFLOPS in 3 of 3 runs",
    )


@pytest.mark.parametrize("factor", ["0.05", "5%", "nan", "1,05", ""])
def test_a_slow_factor_that_makes_no_sense_is_refused(verify, factor):
    code, output, errors = verify({"log": hpl()}, "log", "--slow-factor", factor)
    assert (code, output) == (2, "")
    assert "--slow-factor" in errors


def test_a_dead_run_gets_its_cause_and_a_hint(verify):
    code, output, _ = verify({"log": hpl().split("WR01")[0] + "HPL ERROR: cudaMalloc = 2 (out of memory)\n"})
    assert code == 3
    assert (
        "cause: out-of-memory\n  | HPL ERROR: cudaMalloc = 2 (out of memory)\n  hint: Use a smaller" in output
    )


def test_a_pass_says_what_limits_it(entries):
    warning = "!!!! WARNING: Rank: 1 : gpu-b : GPU 0000:61:00.0 \tClock: 600 MHz\n"
    (entry,) = entries("gpu-c:7:7 [0] NCCL INFO ready\n" + warning + hpl())
    assert entry["notes"] == ["HPL warned about a GPU: Rank: 1 : gpu-b : GPU 0000:61:00.0 Clock: 600 MHz"]
    assert entry["hosts"] == ["gpu-a", "gpu-b", "gpu-c"]
    (entry,) = entries(NCCL.replace("  0  20.1", "  N/A  20.1").replace("76.50  0", "76.50  N/A"))
    assert (entry["verdict"], entry["validated"]) == ("Passed", False)
    assert "values were not checked" in entry["notes"][0]


def test_each_tool_in_a_file_is_judged(entries):
    found = [(entry["kind"], entry["verdict"]) for entry in entries(dcgm("Pass") + hpl() + NCCL + XID)]
    assert found == [("hpl", "Passed"), ("nccl", "Passed"), ("dcgm", "Passed"), ("xid", "Failed")]
    assert [entry["verdict"] for entry in entries(DCGM_TABLE + NCCL)] == ["Passed", "Failed"]
    assert [entry["verdict"] for entry in entries(NCCL + "NVRM: RmInitAdapter failed!\n")] == [
        "Passed",
        "Inconclusive",
    ]


def test_tcp_is_noted_only_between_hosts(entries: Callable[[str], list[dict[str, Any]]]) -> None:
    tcp = "gpu-a:1:1 [0] NCCL INFO Using network Socket\n"
    second = "#  Rank  1 Group  0 Pid 12 on gpu-b device  0 [0x07] Some GPU\n  1024"
    assert entries(tcp + NCCL)[0]["notes"] == []
    assert "TCP" in entries(tcp + NCCL.replace("  1024", second))[0]["notes"][0]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("Our fastest kernel: gemm\n", "is not a log of HPL"),
        ("dmesg | grep 'NVRM: Xid'\n", "is not a log of HPL"),
        (b"\x7fELF\0HPL ERROR", "is a program"),
        ("\n \n", "is empty"),
        (gzip.compress(hpl().encode()), "is compressed"),
        (hpl() + "x" * (2**20 + 1) + "\n", "has a line longer than the limit of 1 MiB, at line 12"),
    ],
    ids=["unknown", "script", "program", "empty", "compressed", "long line"],
)
def test_an_unreadable_file_is_named_and_the_others_are_still_judged(verify, content, problem):
    code, output, errors = verify({"odd": content, "good": hpl()})
    assert code == 2
    assert f"error: odd {problem}" in errors
    assert output.endswith("Inconclusive: 1 passed, 0 failed, 0 inconclusive, 1 not read\n")


def test_nothing_to_read_is_no_pass(verify, tmp_path):
    (tmp_path / "empty/inner").mkdir(parents=True)
    assert verify({}, "empty") == (2, "", "error: empty is a folder without files\n")
    assert verify({}, "absent") == (2, "", "error: absent cannot be read: No such file or directory\n")


def test_folders_give_each_file_once_and_in_natural_order(verify, tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/loop").symlink_to(".")
    os.mkfifo(tmp_path / "logs/pipe")
    files = {"logs/n10": hpl(), "logs/n9": hpl(), "logs/old/n1": NCCL, "logs/.DS_Store": "?"}
    code, output, _ = verify(files, "logs", "./logs/n9", "-o", "json")
    assert code == 0
    assert [entry["file"] for entry in json.loads(output)["files"]] == ["logs/n9", "logs/n10", "logs/old/n1"]


@pytest.mark.parametrize("output", ["table", "json"])
def test_neither_logs_nor_names_steer_the_terminal(verify, output):
    files = {
        "a\x1b[2J": dcgm("Fail", 58, "\x1b[2J\x9b1m"),
        "b": b"HPL ERROR: \x07\x08\xff\xc2\x9b\x1b]0;x",
        "c\x1b[2J": "?",
    }
    _, shown, errors = verify(files, *files, "-o", output)
    assert "HPL ERROR" in shown
    assert (shown + errors).replace("\n", "").isprintable()


def peak_kibibytes(block, times):
    """Once the program has read nearly all of `block` that many times."""
    with subprocess.Popen(
        [PROGRAM, "verify", "-"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
    ) as process:
        for _ in range(times):
            process.stdin.write(block)
        process.stdin.flush()
        with open(f"/proc/{process.pid}/status") as status:
            return next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))


def test_memory_does_not_grow_with_the_log():
    block = ((hpl() + NCCL + XID + dcgm("Pass")) * 1000).encode()
    assert peak_kibibytes(block, 30) < peak_kibibytes(block, 3) + 512
