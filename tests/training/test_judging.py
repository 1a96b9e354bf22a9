"""The worker's verdicts on GPUs that this machine lacks."""

import json
import sys
from pathlib import Path

import pytest

RANK = (Path(__file__).parent / "scripted_rank.py").read_text()
CORRUPT = "Failed/DataCorruption"
HEALED = {"again": {"wrongFrom": 10**9, "nanFrom": 10**9}}


@pytest.fixture
def judge(worker):
    worker.has_python(f"#!{sys.executable} -S\n{RANK}")

    def judge(gpus, scripts=None, flags=""):
        for mark in worker.folder.glob("ran*"):
            mark.unlink()
        worker.has_gpus(gpus)
        (worker.folder / "scripts.json").write_text(json.dumps(scripts or {}))
        return worker.run(f"--devices {gpus} {flags}")

    return judge


CASES = {
    "two of eight": (
        8,
        {2: {"wrongFrom": 300}, 5: {"wrongGradientAt": 100}},
        CORRUPT,
        [("gpu5", 100), ("gpu2", 300)],
    ),
    "one NaN": (3, {0: {"nanFrom": 200}}, CORRUPT, [("gpu0", 200)]),
    "one does not repeat": (3, {1: {"repeats": False}}, CORRUPT, [("gpu1", 0)]),
    "none repeats": (3, {"all": {"repeats": False}}, "Inconclusive/NotDeterministic", []),
    "a tie that heals": (2, {0: {"wrongFrom": 200} | HEALED}, CORRUPT, [("gpu0", 200)]),
    "a tie with an erratic one": (
        2,
        {1: {"wrongFrom": 200, "again": {"flaw": "new"}}},
        CORRUPT,
        [("gpu1", 200)],
    ),
    "a tie that stays": (2, {0: {"wrongFrom": 200}}, "Inconclusive/NoMajority", []),
    "a tie that neither repeats": (2, {"all": {"wrongFrom": 200} | HEALED}, "Inconclusive/NoMajority", []),
    "a tie between the two fastest": (
        4,
        {0: {"steps": 600}, 3: {"steps": 600, "wrongFrom": 600} | HEALED},
        CORRUPT,
        [("gpu3", 600)],
    ),
    "NaN on all, twice": (3, {"all": {"nanFrom": 200}}, "Inconclusive/NotFinite", []),
    "NaN on the only one, once": (1, {0: {"nanFrom": 200} | HEALED}, CORRUPT, [("gpu0", 200)]),
    "a missing rank": (3, {2: {"silent": True}}, "Inconclusive/NoEvidence", []),
    "an empty log": (2, {"all": {"silent": True}}, "Inconclusive/NoEvidence", []),
    "no shared step": (2, {0: {"steps": 50}}, "Inconclusive/NoEvidence", []),
    "a crash": (
        2,
        {1: {"crashAt": 200, "error": "CUDA error: illegal address"}},
        "Inconclusive/ToolFailed",
        [],
    ),
    "another driver": (3, {1: {"driver": "570.2", "wrongFrom": 100}}, "Inconclusive/UnlikeRanks", []),
}


@pytest.mark.parametrize("case", CASES)
def test_the_verdict_and_who_is_blamed(judge, case):
    gpus, scripts, outcome, blamed = CASES[case]
    document = judge(gpus, scripts)

    assert (document["outcome"], document["blamed"]) == (outcome, blamed)
    assert "fingerprints" not in document


def test_a_blamed_gpu_has_the_serial_that_the_health_watch_read(judge):
    document = judge(3, {1: {"wrongFrom": 100}})

    assert [each["name"] for each in document["devices"]] == ["gpu0", "gpu1", "gpu2"]
    assert document["findings"][0]["details"]["serial"] == document["devices"][1]["serial"]


def test_a_nan_that_spread_to_all_ranks_once_fails_the_node_and_names_no_gpu(judge):
    document = judge(3, {"all": {"nanFrom": 200} | HEALED}, "--mode Distributed")

    assert (document["outcome"], document["blamed"]) == (CORRUPT, [("", 200)])


def test_each_gpu_has_its_speed_and_the_node_that_of_the_slowest(judge):
    document = judge(3, {1: {"computeMs": 455.011}}, "--judged stepTimeMs")

    assert document["ranges"]["stepTimeMs"] == ["gpu0", 500, "gpu1", 555.011, 500, 3]
    assert document["measurements"]["stepTimeMs"] == 555.011
    assert document["measurements"]["samplesPerSecond"] == pytest.approx(8 + 8 + 4 / 0.555011, rel=1e-5)


def test_long_runs_of_about_one_length_share_most_of_it(judge):
    one, other = (
        dict(judge(1, {0: {"steps": steps}})["fingerprints"]["byStep"]) for steps in (98_700, 107_300)
    )
    shared = one.keys() & other.keys()

    assert max(len(one), len(other)) <= 20
    assert (max(one), max(other)) == (98_700, 107_300)
    assert {100, 200, 300, 400} <= shared
    assert max(shared) > 0.85 * 98_700
    assert all(one[step] == other[step] for step in shared)


def test_a_wrong_gradient_that_leaves_the_weights_alone_shows_in_every_later_fingerprint(judge):
    clean, struck = (judge(1, scripts)["fingerprints"] for scripts in ({}, {0: {"wrongGradientAt": 200}}))

    assert clean["key"] == struck["key"]
    assert [a == b for a, b in zip(clean["byStep"], struck["byStep"], strict=True)] == [True] + [False] * 4


def test_a_reference_names_a_gpu_that_no_majority_could(worker, judge):
    worker.has_reference(judge(8))
    alike = {"wrongFrom": 300, "flaw": "alike"}

    assert judge(1, {0: alike}, "--reference good")["blamed"] == [("gpu0", 300)]
    assert judge(2, {1: alike}, "--reference good")["blamed"] == [("gpu1", 300)]
    assert judge(3, {0: alike, 1: alike}, "--reference good")["blamed"] == [("gpu0", 300), ("gpu1", 300)]
    assert judge(2, {}, "--reference good --steps 50")["outcome"] == "Inconclusive/NoSharedStep"


@pytest.mark.parametrize(
    ("script", "flags", "named"),
    [
        ({"driver": "590.3"}, "", "its driver is '590.3', not '580.1'"),
        ({}, "--seed 7", "its seed is '7', not '0'"),
        ({}, "--mode Distributed", "its mode is 'Distributed, 2 ranks', not 'Concurrent'"),
    ],
)
def test_a_reference_with_another_key_is_only_a_warning(worker, judge, script, flags, named):
    worker.has_reference(judge(2))
    document = judge(
        2, {"all": script | {"wrongFrom": 100, "flaw": "other bits"}}, f"--reference good {flags}"
    )

    [warning] = [each for each in document["findings"] if each["reason"] == "NotComparable"]
    assert (document["outcome"], warning["severity"]) == ("Passed", "Warn")
    assert warning["message"].endswith(named)


def test_a_missing_or_damaged_reference_is_said_before_training(worker, judge):
    assert judge(1, flags="--reference good")["outcome"] == "Inconclusive/ReferenceMissing"

    worker.has_reference(judge(1))
    file = worker.folder / "good.json"
    good = file.read_text()
    for damaged in ["", good[:-9], good.replace('[100, "', '[100, "0'), "[" * 500_000, good + " " * 2**20]:
        file.write_text(damaged)
        assert judge(1, flags="--reference good")["outcome"] == "Inconclusive/InvalidReference"
        assert not (worker.folder / "ran0").exists()

    file.write_text("\ufeff" + good + "\r\n")
    assert judge(1, flags="--reference good")["measurements"]["referenceSteps"] == 5
