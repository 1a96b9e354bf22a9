"""The custom test, with the real worker and real commands."""

import json
import socket
import sys

import pytest
import yaml
from cli.tools import calls_of, campaign_of, install, verdict_of, work

from support.burnin import samples
from support.common import ROOT

RULES = ["--pass", "^OK$", "--fail", r"unit (?P<device>\w+) is bad", "--crash", "DIED"]


def judge(burnin, script, *flags, devices=0):
    command = ["--arg", "sh", "--arg", "-c", "--arg", script]
    return work(burnin, "custom", "--devices", devices, *command, *RULES, *flags)


@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        ("echo OK", "Passed"),
        ("printf OK >&2", "Passed"),
        (r"printf '\033[32mOK\033[0m\r\n'", "Passed"),
        ("true", "Inconclusive/NoEvidence"),
        ("echo NOT OK", "Inconclusive/NoEvidence"),
        ("echo OK; exit 1", "Inconclusive/ToolFailed"),
        ("echo OK; kill -SEGV $$", "Inconclusive/ToolFailed"),
        ("echo OK; kill -KILL $$", "Inconclusive/OutOfMemory"),
        ("echo DIED; echo OK", "Inconclusive/ToolFailed"),
        ("echo CUDA error: out of memory; exit 1", "Inconclusive/OutOfMemory"),
        ("echo CUDA error: driver version is insufficient; exit 1", "Inconclusive/DriverMismatch"),
        ("no-such-tool", "Inconclusive/ToolMissing"),
        ("echo OK; printf '%70000s unit 1 is bad\n'", "Inconclusive/LineTooLong"),
        ("echo unit 1 is bad; echo OK", "Failed/CheckFailed"),
        ("echo unit 1 is bad; echo DIED; exit 1", "Failed/CheckFailed"),
        (r"yes 50% | head -n 30000 | tr '\n' '\r'; echo unit 1 is bad", "Failed/CheckFailed"),
        (r"yes 50% | head -n 30000 | tr '\n' '\r'; echo OK", "Passed"),
    ],
)
def test_the_output_and_the_exit_decide_together(burnin, script, verdict):
    assert verdict_of(judge(burnin, script)) == verdict


def test_a_pass_does_not_outlast_an_interruption_but_a_failure_does(burnin):
    stop = "; kill $PPID; sleep 999"

    assert verdict_of(judge(burnin, "echo OK" + stop)) == "Inconclusive/Interrupted"
    assert verdict_of(judge(burnin, "echo unit 1 is bad" + stop)) == "Failed/CheckFailed"


def test_a_pass_needs_every_measurement_and_always_has_one_above_zero(burnin):
    measure = ["--measure", r"errors:Sum:errors: (\d+)"]

    measurements = judge(burnin, "echo errors: 0; echo OK", *measure)["measurements"]
    assert measurements["errors"] == 0 < measurements["seconds"]
    assert "finds no number for errors" in judge(burnin, "echo OK", *measure)["message"]


def test_a_number_names_a_gpu_only_where_the_command_sees_them_all(burnin):
    def blamed(*flags, **options):
        findings = judge(burnin, "echo unit 1 is bad, unit fan is bad", *flags, **options)["findings"]
        return [finding["device"] for finding in findings if finding["reason"] == "CheckFailed"]

    assert blamed("--other-devices", 4) == ["device1", "fan"]
    burnin.has_gpus(*["81920"] * 4)
    assert blamed(devices=4) == ["gpu1", "fan"]
    assert blamed("--pick", 2, devices=4) == ["device1", "fan"]


def test_what_cannot_start_has_its_own_reason(burnin):
    (burnin.folder / "script").write_text("#!/no/such/shell\n")
    (burnin.folder / "script").chmod(0o755)

    for program in ("absent", "./script"):
        document = work(burnin, "custom", "--devices", 0, "--arg", program, *RULES)
        assert verdict_of(document) == "Inconclusive/ToolMissing"
    assert "fail: '(a' is no regular expression" in judge(burnin, "true", "--fail", "(a")["message"]
    assert judge(burnin, "true", "--mpi", "--arg", ":")["reason"] == "InvalidCommand"


def test_mpi_starts_a_rank_for_each_device_of_another_maker(burnin):
    install(burnin, "mpirun", "echo OK")

    document = judge(burnin, "true", "--mpi", "--other-devices", 6, "--mpirun-option", "--tag-output")

    assert verdict_of(document) == "Passed"
    assert all(words in calls_of(burnin, "mpirun")[0] for words in ("-np 6 ", " --tag-output "))


def test_a_campaigns_words_reach_the_command_as_they_are(burnin):
    words = ["", "--timeout", "--", "++", "%%", "{}", "[a,b]", "$(HOME) $$", "a 'b'\n\"c\"", "-h"]
    seen = "[os.environ['BURNIN_NODE'], *sys.argv[1:]]"
    script = f"import json, os, sys; print(open('seen', 'w').write(json.dumps({seen})))"
    custom = {"command": [sys.executable, "-c", script, *words], "pass": ["[0-9]"]}

    assert burnin.outcome(campaign_of("none", custom=custom))["verdict"] == "Passed"
    assert json.loads((burnin.folder / "seen").read_text()) == [socket.gethostname(), *words]


def test_a_measurement_without_a_group_is_refused_before_anything_runs(burnin):
    custom = {"command": ["true"], "measurements": [{"name": "speed", "pattern": r"\d+"}]}

    done = burnin.run(campaign_of("none", custom=custom))

    assert (done.returncode != 0, done.stdout) == (True, "")
    assert "measurement speed: '\\d+' needs parentheses" in done.stderr


def replay_gpu_burn(burnin, log, gpus):
    campaign = yaml.safe_load((ROOT / "examples/gpu-burn.yaml").read_text())
    campaign["spec"]["tests"][0]["custom"]["command"] = ["cat", str(log)]
    burnin.has_gpus(*["81920"] * gpus)
    return burnin.outcome(campaign)["tests"][-1]


def test_the_gpu_burn_example_judges_real_logs(burnin):
    verdicts = {"passed": "Passed", "failed": "Failed", "incomplete": "Inconclusive"}
    reasons = {"died": "ToolFailed", "no-work": "NoEvidence"}
    for log, expected in samples("gpu-burn").items():
        outcome = replay_gpu_burn(burnin, log, expected["gpus"])

        assert outcome["verdict"] == verdicts[expected["status"]], log
        if "cause" in expected:
            assert outcome["reason"] == reasons[expected["cause"]], log
        blamed = {each["device"] for each in outcome["findings"] if each["reason"] == "CheckFailed"}
        assert blamed == {f"gpu{index}" for index in expected["faulty"]}, log


@pytest.mark.parametrize(("second", "verdict"), [("90 (7000", "Passed"), ("0 (0", "Inconclusive")])
def test_the_gpu_burn_example_wants_work_from_every_gpu(burnin, second, verdict):
    progress = f"\r100.0%  proc'd: 90 (7100 Gflop/s) - {second} Gflop/s)   errors: 0 - 0   temps: 60 C - 30 C"
    (burnin.folder / "log").write_text(f"{progress}\nTested 2 GPUs:\n\tGPU 0: OK\n\tGPU 1: OK\n")

    assert replay_gpu_burn(burnin, "log", 2)["verdict"] == verdict
