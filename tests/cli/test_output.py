import contextlib
import json
import os
import pty
import re

import pytest
from cli.campaigns import on_cpus

NASTY = "a\x1b]0;title\x07b\x9b2Jc\rd\u202ee\x7f"


def devices(stem, count, measurements):
    return [{"name": f"{stem}{i}", "measurements": dict(measurements)} for i in range(count)]


def rows(text, start):
    return [line.split() for line in text.splitlines() if line.startswith(start)]


def on_terminal(burnin, campaign):
    screen, terminal = pty.openpty()
    process = burnin.start(campaign, stdout=terminal, stderr=terminal)
    os.close(terminal)
    shown = b""
    # Reading fails once the program has closed the terminal.
    with contextlib.suppress(OSError), open(screen, "rb", buffering=0) as reader:
        while chunk := reader.read(4096):
            shown += chunk
    burnin.finish(process)
    return shown.decode()


def test_a_slow_gpu_shows_beside_its_siblings(burnin):
    gpus = devices("gpu", 8, {f"gflopsKernel{i}": 651234.5 for i in range(34)} | {"pcieReplays": 0})
    gpus[3]["measurements"] |= {"gflopsKernel7": 500000, "gflopsKernel8": 640000, "pcieReplays": 9}
    del gpus[0]["measurements"]["gflopsKernel7"]
    gpus[3] |= {"model": "H100", "uuid": "GPU-3", "pciAddress": "0000:5d:00.0"}
    burnin.has_scripted_worker({"document": {"devices": gpus + devices("mlx5_", 2, {"symbolErrors": 0})}})
    shown = burnin.run(on_cpus()).stdout

    assert rows(shown, "gflopsKernel7 ") == [
        ["gflopsKernel7", "GFLOPS", "-", *["651234"] * 2, "500000*", *["651234"] * 4]
    ]
    assert re.findall(r"\d+\*", shown) == ["500000*", "9*"]
    assert rows(shown, "gpu3") == [["gpu3", "H100", "GPU-3", "0000:5d:00.0"]]
    assert rows(shown, "symbolErrors") == [["symbolErrors", "0", "0"]]
    assert max(map(len, shown.splitlines())) <= 110


def test_hundreds_of_cpus_take_a_line_for_each_measurement(burnin):
    cpus = devices("cpu", 256, {f"gflopsOfSomeKernel{i}": 40.123456789 for i in range(13)})
    cpus[201]["measurements"]["gflopsOfSomeKernel5"] = 20
    burnin.has_scripted_worker({"document": {"devices": cpus}})
    shown = burnin.run(on_cpus()).stdout

    assert rows(shown, "gflopsOfSomeKernel5") == [
        ["gflopsOfSomeKernel5", "GFLOPS", "256", "20", "40.1", "40.1", "cpu201", "20*"]
    ]
    assert len(shown.splitlines()) < 25
    assert burnin.outcome(on_cpus())["tests"][0]["devices"] == cpus


def test_a_finding_comes_with_its_evidence_and_its_replay_command(burnin):
    details = {"uuid": "GPU-3", "replay": "burnin-worker sdc --seed 7", "flippedBits": "0x20"}
    findings = [
        {"device": "gpu3", "reason": "DataCorruption", "message": "a bit flipped", "details": details},
        {"device": "gpu5", "reason": "SlowDevice", "message": "it is slow", "severity": "Warn"},
    ]
    burnin.has_scripted_worker(
        {"document": {"verdict": "Failed", "reason": "DataCorruption", "findings": findings}}
    )

    assert (
        "Fault: DataCorruption on gpu3, in test sdc\n"
        "  a bit flipped\n"
        "  flippedBits: 0x20\n"
        "  uuid:        GPU-3\n"
        "  replay:      burnin-worker sdc --seed 7\n"
        "\n"
        "Warning: SlowDevice on gpu5, in test sdc\n"
    ) in burnin.run(on_cpus()).stdout
    assert burnin.outcome(on_cpus())["tests"][0]["findings"] == [
        findings[0] | {"severity": "Fail"},
        findings[1],
    ]


def test_progress_is_plain_lines_and_only_verbose_shows_the_workers_output(burnin):
    burnin.has_scripted_worker({"say": ["sdc: warming up"]})
    quiet = burnin.run(on_cpus())

    assert re.fullmatch(
        r"Campaign burn: .*\n\[1/1\] sdc started\n\[1/1\] sdc Passed after .*\n", quiet.stderr
    )
    assert re.search(r"^sdc +Passed +[0-9.]+s +gflopsPerNode=41.5$", quiet.stdout, re.MULTILINE)
    assert "  sdc: warming up\n" in burnin.run(on_cpus(), "--verbose").stderr


@pytest.mark.parametrize(
    ("env", "coloured", "live"),
    [({}, True, True), ({"NO_COLOR": "1"}, False, True), ({"TERM": "dumb"}, False, False)],
)
def test_a_terminal_gets_colour_and_a_live_line(burnin, env, coloured, live):
    burnin.has_scripted_worker()
    burnin.env |= env
    shown = on_terminal(burnin, on_cpus())

    assert "Passed" in shown
    assert (bool(re.search(r"\x1b\[[0-9;]*m", shown)), "\r\x1b[K[1/1] sdc running" in shown) == (
        coloured,
        live,
    )


@pytest.mark.parametrize("output", ["table", "json"])
def test_no_text_from_the_worker_or_the_file_can_steer_a_terminal(burnin, output):
    finding = {"device": "gpu0", "reason": "Odd", "message": NASTY, "details": {"replay": NASTY}}
    document = {"verdict": "Inconclusive", "reason": "Odd", "message": NASTY + "°", "log": NASTY}
    document |= {"findings": [finding], "devices": [{"name": "gpu0", "uuid": NASTY}]}
    burnin.has_scripted_worker({"say": [NASTY + "\udc9b"], "document": document})
    other = json.dumps({"kind": NASTY})
    done = burnin.run(f"{other}\n---\n{json.dumps(on_cpus())}", "--verbose", "-o", output)

    assert (done.stdout + done.stderr).replace("\n", "").isprintable()
    assert "c\\x0dd" in done.stderr
    if output == "json":
        assert json.loads(done.stdout)["tests"][0]["message"] == NASTY + "°"
    else:
        assert "e\\x7f°" in done.stdout


def test_an_error_cannot_steer_a_terminal_or_forge_a_line(burnin):
    for refusal in (
        burnin.refusal(on_cpus(**{NASTY + "\nPassed": 1})),
        burnin.refusal(on_cpus(), NASTY + "\nPassed"),
    ):
        assert refusal.removesuffix("\n").isprintable()


def test_a_result_that_cannot_be_written_is_no_pass(burnin):
    burnin.has_scripted_worker()
    with open("/dev/full", "w") as full:
        done = burnin.run(on_cpus(), stdout=full)

    assert done.returncode == 3
    assert "cannot write" in done.stderr
