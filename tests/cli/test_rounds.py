"""Profiles, iterations, laps, deadlines and limits in `burnin run`."""

import json
import signal

import pytest
from cli.campaigns import CPUS, flag, on_cpus, verdicts

from support.api import SDC, campaign_manifest
from support.common import eventually

PASSED = "Passed/Passed"
FLOOR = {"measurement": "gflopsPerNode", "min": 40}
SLOW = {"document": {"measurements": {"gflopsPerNode": 30}}}


def commands(burnin):
    return [call["arguments"][0] for call in burnin.calls()]


def test_a_profile_runs_what_applies_and_names_the_rest(burnin):
    burnin.has_scripted_worker()
    campaign = on_cpus(profile="quick", tests=None)
    outcome = burnin.outcome(campaign)

    assert commands(burnin) == ["health", "rdma", "host", "sdc", "hpl"]
    assert verdicts(outcome) == ["Passed/AllTestsPassed", *[PASSED] * 5, *["Untested/NotApplicable"] * 2]
    assert outcome["leftOut"] == [{"test": test, "groupSize": 2} for test in ("nccl", "nvlink")]


def test_a_limit_joins_the_kinds_own_and_a_misspelt_one_runs_nothing(burnin):
    burnin.has_gpus("81920")
    burnin.has_scripted_worker()

    def limited(measurement):
        test = {"name": "hpl", "hpl": {}, "limits": [{"measurement": measurement, "min": 40}]}
        return on_cpus(nodes={"selector": {}}, tests=[test])

    done = burnin.run(limited("gflopPerNode"))
    assert (done.returncode, burnin.calls(), "gflopsPerNode" in done.stdout) == (3, [], True)
    burnin.outcome(limited("gflopsPerNode"), "--report", "node.html")
    page = (burnin.folder / "node.html").read_text()
    assert "at least 40" in page
    assert "at most 8% below peers" in page


def test_a_campaign_of_which_nothing_applies_does_not_pass(burnin):
    burnin.has_scripted_worker()
    done = burnin.run(on_cpus(tests=[{"name": "nccl", "nccl": {}}]))

    assert (done.returncode, burnin.calls()) == (3, [])
    assert "Untested (NothingToTest)" in done.stdout


def test_each_iteration_of_each_lap_is_a_run_with_its_own_seed(burnin):
    burnin.has_scripted_worker(SLOW, {})
    tests = [SDC | {"iterations": 2}, {"name": "health", "health": {}}]
    done = burnin.run(on_cpus(tests=tests, repeat={"count": 2}))

    assert commands(burnin) == ["sdc", "sdc", "health"] * 2
    assert len({flag(call, "--seed") for call in burnin.calls() if "sdc" in call["arguments"]}) == 4
    assert "[1/2] sdc (lap 2 of 2, run 1 of 2) Passed" in done.stderr
    assert done.stderr.count("Campaign burn") == 1
    rows = [line.split() for line in done.stdout.splitlines()]
    assert ["gflopsPerNode", "GFLOPS", "4", "30", "41.5", "41.5"] in rows
    assert ["sdc", "Passed", "4"] in [row[:3] for row in rows]


def test_laps_go_on_until_the_time_under_load_is_reached(burnin):
    burnin.has_scripted_worker()
    # A run counts for a second at least, and for more on a busy machine.
    runs = burnin.outcome(on_cpus(repeat={"duration": "3s"}))["tests"][0]["runs"]

    counted = [max(1, run["seconds"]) for run in runs]
    assert [run["lap"] for run in runs] == list(range(1, len(runs) + 1))
    assert len(runs) <= 3
    assert sum(counted) + sum(seconds > 1 for seconds in counted) >= 3


def test_a_machine_that_stays_below_a_floor_is_slow_although_its_runs_pass(burnin):
    burnin.has_scripted_worker(SLOW)
    done = burnin.run(on_cpus(tests=[SDC | {"limits": [FLOOR]}, SDC | {"name": "again"}]), "-o", "json")
    outcome = json.loads(done.stdout)
    test = outcome["tests"][0]

    assert verdicts(outcome) == ["Failed/Slow", "Failed/Slow", "Untested/"]
    assert [(run["repeat"], run["verdict"]) for run in test["runs"][:2]] == [
        (False, "Passed"),
        (True, "Passed"),
    ]
    assert [finding["reason"] for finding in test["findings"]] == ["Slow"]
    assert "sdc Failed (Slow): gflopsPerNode 30, below the floor of 40" in done.stderr


def test_one_slow_run_is_repeated_and_only_warned_of(burnin):
    burnin.has_scripted_worker(SLOW, {})
    outcome = burnin.outcome(on_cpus(tests=[SDC | {"limits": [FLOOR]}]))

    assert outcome["verdict"] == "Passed"
    assert len(outcome["tests"][0]["runs"]) > 1
    assert [finding["reason"] for finding in outcome["tests"][0]["findings"]] == ["SlowAtTimes"]


def test_an_early_runs_warning_is_kept_and_a_repeated_one_is_shown_once(burnin):
    def warns(*reasons):
        return {
            "document": {
                "findings": [{"reason": why, "severity": "Warn", "message": "hm"} for why in reasons]
            }
        }

    burnin.has_scripted_worker(warns("Hot", "Replays"), warns("Replays"))
    findings = burnin.outcome(on_cpus(tests=[SDC | {"iterations": 3}]))["tests"][0]["findings"]

    assert [finding["reason"] for finding in findings] == ["Hot", "Replays"]


def test_a_limit_on_what_was_not_measured_is_inconclusive(burnin):
    burnin.has_scripted_worker()
    outcome = burnin.outcome(
        on_cpus(tests=[SDC | {"limits": [{"measurement": "bandwidthMemory", "min": 1}]}])
    )

    assert verdicts(outcome) == ["Inconclusive/MeasurementMissing"] * 2


def test_two_limits_on_devices_are_judged_from_the_real_worker(burnin):
    limits = [
        {"measurement": "gflopsKnownFp64", "min": 1e9, "severity": "Warn"},
        {"measurement": "bandwidthMemory", "max": 1e-9, "severity": "Warn"},
    ]
    outcome = burnin.outcome(on_cpus(tests=[SDC | {"limits": limits}]))
    warnings = {finding["reason"]: finding["device"] for finding in outcome["tests"][0]["findings"]}

    assert outcome["verdict"] == "Passed"
    assert [warnings[reason][:3] for reason in ("BelowFloor", "AboveCeiling")] == ["cpu", "cpu"]


@pytest.mark.parametrize(
    ("report", "verdict"),
    [
        ({"verdict": "Inconclusive", "reason": "Interrupted"}, "Inconclusive/DeadlineExceeded"),
        ({"verdict": "Failed", "reason": "DataCorruption"}, "Failed/DataCorruption"),
    ],
)
def test_the_deadline_stops_the_worker_and_keeps_what_it_found(burnin, report, verdict):
    burnin.has_scripted_worker({"wait": "signal", "document": report})
    outcome = burnin.outcome(on_cpus(tests=[SDC, SDC | {"name": "again"}], deadline="2s"))

    assert verdicts(outcome) == [verdict, verdict, "Untested/"]


def test_a_test_that_is_interrupted_before_its_last_run_has_not_passed(burnin):
    burnin.has_scripted_worker({}, {"wait": "signal"})
    process = burnin.start(on_cpus(tests=[SDC | {"iterations": 3}]), "-o", "json")
    eventually(lambda: len(burnin.calls()) == 2)
    process.send_signal(signal.SIGINT)

    assert verdicts(json.loads(burnin.finish(process).stdout)) == ["Inconclusive/Interrupted"] * 2


def test_the_pods_network_is_listed_as_ignored(burnin):
    burnin.has_scripted_worker()
    pod = {"rdma": {"resource": "rdma/ib"}, "hostNetwork": True, "lockMemory": True, "sharedMemory": "8Gi"}
    notes = burnin.outcome(campaign_manifest(nodes=CPUS, tests=[{"name": "hpl", "hpl": {}, "pod": pod}]))[
        "notes"
    ]

    assert {note.split()[0] for note in notes if "ignored" in note} == {
        f"spec.tests[0].pod.{name}" for name in pod
    }


def test_a_custom_test_of_other_devices_runs_without_nvml(burnin):
    nodes = {"selector": {}, "resource": "amd.com/gpu", "expectedDevices": 4}
    custom = {"command": ["sh", "-c", "echo ok"], "pass": ["ok"]}
    outcome = burnin.outcome(campaign_manifest(nodes=nodes, tests=[{"name": "mine", "custom": custom}]))

    assert (outcome["verdict"], outcome["gpus"]) == ("Passed", 4)
