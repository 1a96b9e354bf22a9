import json
import os
import shutil
import signal
import socket
import subprocess
import time

import pytest
from cli.campaigns import CPUS, TWO_TESTS, flag, on_cpus, verdicts

from support.api import SDC, campaign_manifest, hpl
from support.common import ROOT, eventually, run

PASSED = "Passed/Passed"
CORRUPT = {"verdict": "Failed", "reason": "DataCorruption", "message": "gpu3 is wrong"}


def is_running(pid):
    return os.path.exists(f"/proc/{pid}")


def test_healthy_cpus_pass_every_test(burnin):
    outcome = burnin.outcome(on_cpus(tests=TWO_TESTS))

    assert verdicts(outcome) == ["Passed/AllTestsPassed", PASSED, PASSED]
    assert (outcome["node"], outcome["drill"], outcome["notes"]) == (socket.gethostname(), False, [])
    assert all(max(test["measurements"].values()) > 0 for test in outcome["tests"])


def test_a_drill_on_any_node_fails_this_machine_and_ends_the_campaign(burnin):
    outcome = burnin.outcome((ROOT / "examples/demo.yaml").read_text())

    assert verdicts(outcome)[0] == "Failed/DataCorruption"
    assert (outcome["drill"], outcome["tests"][-1]["verdict"]) == (True, "Untested")
    faults = [
        finding for test in outcome["tests"] for finding in test["findings"] if finding["severity"] == "Fail"
    ]
    assert faults[0]["device"].startswith("cpu")


def test_ctrl_c_stops_the_real_worker(burnin):
    tests = [{"name": "long", "sdc": {"duration": "1h"}}, SDC]
    process = burnin.start(on_cpus(tests=tests), "--verbose", "-o", "json")
    assert any(line.startswith("  sdc: ") for line in process.stderr)
    process.send_signal(signal.SIGINT)
    done = burnin.finish(process)

    assert done.returncode == 3
    assert verdicts(json.loads(done.stdout)) == ["Inconclusive/Interrupted"] * 2 + ["Untested/"]


@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        ({"wait": "signal", "document": CORRUPT}, "Failed/DataCorruption"),
        ({"wait": "forever"}, "Inconclusive/Interrupted"),
    ],
)
def test_an_interrupted_run_keeps_what_is_known(burnin, script, verdict):
    burnin.has_scripted_worker({}, script)
    process = burnin.start(on_cpus(tests=TWO_TESTS), "-o", "json")
    eventually(lambda: len(burnin.calls()) == 2)
    process.send_signal(signal.SIGINT)

    assert verdicts(json.loads(burnin.finish(process).stdout)) == [verdict, PASSED, verdict]
    assert not is_running(burnin.calls()[1]["pid"])


def test_a_hangup_does_not_stop_a_run_under_nohup(burnin):
    burnin.has_scripted_worker({"wait": "signal"}, {})
    process = burnin.start(
        on_cpus(tests=TWO_TESTS), preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)
    )
    worker = eventually(burnin.calls)[0]["pid"]
    process.send_signal(signal.SIGHUP)
    os.kill(worker, signal.SIGTERM)

    assert burnin.finish(process).returncode == 0


def test_a_hung_worker_is_killed_after_the_timeout_and_the_next_test_runs(burnin):
    burnin.has_scripted_worker({"wait": "forever"}, {})
    outcome = burnin.outcome(on_cpus(tests=[{"name": "hangs", "health": {}, "timeout": "1s"}, SDC]))

    assert verdicts(outcome) == ["Inconclusive/TimedOut"] * 2 + [PASSED]
    assert flag(burnin.calls()[0], "--timeout") == "1s"
    assert not is_running(burnin.calls()[0]["pid"])


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ({"last_line": "all done"}, "NoResult"),
        ({"crash": True}, "NoResult"),
        ({"last_line": '{"schema": 1, "verdict": "Pass'}, "GarbledResult"),
        ({"last_line": "{" + "x" * 3_000_000}, "GarbledResult"),
        ({"exit": 1}, "GarbledResult"),
        ({"document": {"measurements": {}}}, "NoEvidence"),
    ],
)
def test_a_worker_that_gives_no_evidence_does_not_pass(burnin, script, reason):
    burnin.has_scripted_worker(script | {"say": ["last words"]})
    done = burnin.run(on_cpus())

    assert done.returncode == 3
    assert f"Inconclusive ({reason})" in done.stdout
    assert "| last words" in done.stdout


def test_standard_error_after_the_document_does_not_hide_it(burnin):
    burnin.has_scripted_worker({"complain": "a library's parting words\n"})

    assert burnin.outcome(on_cpus())["verdict"] == "Passed"


def test_one_machine_waits_for_no_peers_and_no_log(burnin):
    fingerprints = {"key": "0123456789abcdef", "byStep": [[1, "00000000000000ff"]]}
    burnin.has_scripted_worker({"document": {"fingerprints": fingerprints, "abridged": True}})

    assert verdicts(burnin.outcome(on_cpus(tests=TWO_TESTS))) == ["Passed/AllTestsPassed", PASSED, PASSED]


def test_the_worker_is_asked_to_test_every_gpu(burnin):
    burnin.has_gpus(*["81920"] * 4)
    burnin.has_scripted_worker()
    outcome = burnin.outcome(campaign_manifest())

    assert (outcome["verdict"], outcome["gpus"]) == ("Passed", 4)
    assert [flag(burnin.calls()[0], name) for name in ("--backend", "--devices")] == ["cuda", "4"]


@pytest.mark.parametrize(("gpu", "verdict"), [("81920", "Passed/AllTestsPassed"), ("lost", "Failed/GpuLost")])
def test_the_real_worker_judges_the_gpus_health(burnin, gpu, verdict):
    burnin.has_gpus("81920", gpu)

    assert verdicts(burnin.outcome(campaign_manifest(tests=[{"name": "health", "health": {}}])))[0] == verdict


def test_fewer_gpus_than_expected_fail_the_machine(burnin):
    burnin.has_gpus(*["81920"] * 7)
    burnin.has_scripted_worker()
    outcome = burnin.outcome(campaign_manifest(nodes={"selector": {}, "expectedDevices": 8}))

    assert verdicts(outcome) == ["Failed/MissingDevices", "Untested/"]
    assert "7 of 8" in outcome["message"]


@pytest.mark.parametrize("reason", ["NoDevices", "NvmlUnavailable", "UnsupportedResource"])
def test_a_gpu_campaign_never_falls_back_to_the_cpus(burnin, reason):
    burnin.has_gpus()
    if reason == "NvmlUnavailable":
        del burnin.env["STAND_IN_GPUS"]
    burnin.has_scripted_worker()
    resource = "amd.com/gpu" if reason == "UnsupportedResource" else "nvidia.com/gpu"
    outcome = burnin.outcome(campaign_manifest(nodes={"selector": {}, "resource": resource}))

    assert verdicts(outcome) == [f"Inconclusive/{reason}", "Untested/"]
    assert "spec.nodes.resource" in outcome["hint"]
    assert burnin.calls() == []


def test_what_needs_a_cluster_is_left_out_and_named(burnin):
    burnin.has_scripted_worker()
    pod = {"runtimeClassName": "nvidia", "env": [{"name": "A", "valueFrom": {"secretKeyRef": {}}}]}
    nodes = {"names": ["elsewhere"], "exclude": [socket.gethostname().lower()], "resource": "none"}
    outcome = burnin.outcome(
        on_cpus(nodes=nodes, tests=[hpl(2, 1, 4, image="hpl:1")], pod=pod, suspend=True, launcher="MPIJob")
    )

    assert verdicts(outcome) == ["Passed/AllTestsPassed", PASSED]
    assert outcome["leftOut"] == [{"test": "hpl", "groupSize": 2}, {"test": "hpl", "groupSize": 4}]
    assert [note.split()[0] for note in outcome["notes"] if "ignored" in note] == [
        "spec.suspend",
        "spec.pod.runtimeClassName",
        "spec.pod.env[0].valueFrom",
        "spec.tests[0].hpl.image",
    ]


def test_a_campaign_with_only_groups_does_not_pass(burnin):
    assert verdicts(burnin.outcome(on_cpus(tests=[hpl(2)]))) == ["Inconclusive/NothingToRun"]


def test_the_pods_environment_reaches_the_worker(burnin):
    def pod(**values):
        return {"env": [{"name": name, "value": value} for name, value in values.items()]}

    burnin.has_scripted_worker()
    tests = [SDC | {"pod": pod(B="test", C="$(A) $$(A) $(id) `id`")}, SDC | {"name": "again"}]
    burnin.outcome(on_cpus(pod=pod(A="a", B="campaign"), tests=tests))

    seen = [[call["env"].get(name) for name in "ABC"] for call in burnin.calls()]
    assert seen == [["a", "test", "a $(A) $(id) `id`"], ["a", "campaign", None]]


def test_machines_that_run_one_campaign_on_one_day_get_the_same_seeds(burnin):
    burnin.has_scripted_worker()
    campaign = on_cpus(tests=TWO_TESTS)
    today = time.gmtime().tm_yday
    first = burnin.outcome(campaign, "--node", "a")
    second = burnin.outcome(campaign, "--node", "b")
    burnin.outcome(campaign | {"metadata": {"name": "other"}})
    burnin.outcome(campaign | {"metadata": {"name": "other"}}, "--seed", first["seed"])

    seeds = [flag(call, "--seed") for call in burnin.calls()]
    assert second["seed"] == first["seed"] or time.gmtime().tm_yday != today
    assert len({*seeds[:2], *seeds[4:6]}) == 4
    assert seeds[6:] == seeds[:2]


def test_the_kernels_log_is_read_where_the_manifest_asks(burnin):
    burnin.has_scripted_worker()
    burnin.outcome(on_cpus(tests=[TWO_TESTS[0] | {"pod": {"kernelLog": True}}, TWO_TESTS[1]]))

    assert ["--kernel-log" in call["arguments"] for call in burnin.calls()] == [True, False]


def test_a_worker_that_is_not_beside_the_program_is_found_on_path(burnin, tmp_path):
    (tmp_path / "alone").mkdir()
    burnin.program = shutil.copy(burnin.program, tmp_path / "alone")
    burnin.env["PATH"] = str(tmp_path)
    assert "--worker" in burnin.refusal(on_cpus())

    burnin.has_scripted_worker()
    burnin.flags = []
    assert burnin.outcome(on_cpus())["verdict"] == "Passed"


@pytest.mark.parametrize(
    "flags", [["--seed", "-1"], ["--seed", str(2**64)], ["--worker", "."], ["--output", "xml"]]
)
def test_a_wrong_flag_is_named(burnin, flags):
    assert flags[0] in burnin.refusal(campaign_manifest(nodes=CPUS), *flags)


def test_it_is_a_kubectl_plugin_with_examples_in_its_help(burnin):
    assert "burnin run examples/demo.yaml" in run(burnin.program.with_name("kubectl-burnin"), "run", "--help")
    assert subprocess.run([burnin.program], capture_output=True).returncode == 2
