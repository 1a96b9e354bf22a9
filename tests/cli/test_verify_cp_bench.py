"""`burnin verify` on made-up logs in CP-Bench's format. test_verify.py reads its real ones."""

import json

import pytest

from support.burnin import call, refusal

RIGHT, WRONG = "87853.47548914701", "87853.47495869175"


def log(ranks=4, wrong=None, times=None, steps=(100, 200, 300), model="llama", together=False, batch=28):
    """`wrong` maps a rank to its checksum from step 200 on."""
    launch = f"Running {model} with batch size of {batch} and precision of float32 {{}} for a lesser of 9\n"
    places = ["for distributed training"] if together else [f"on GPU device {rank}" for rank in range(ranks)]
    lines = [launch.format(place) for place in places]

    def say(rank, text):
        lines.append(f"[2026-01-02 03:04:05,678 gpu-a:{70 + rank}][pytorch_{model}.py:235][INFO] {text}\n")

    for step in steps:
        for rank in range(ranks):
            checksum = (wrong or {}).get(rank, RIGHT) if step >= 200 else f"-{len(model)}.5"
            say(rank, f"Checksum at step {step}: {checksum} at GPU rank {0 if together else rank}")
    for rank in range(ranks):
        figures = (
            f"'fp32_train_step_time': [{(times or {}).get(rank, 516.2)}], 'fp32_train_throughput': [54.2]"
        )
        device = "distributed" if together else rank
        say(rank, f"benchmark: pytorch-{model}, gpu_device: {device}, return code: 0, result: {{{figures}}}")
    return "".join(lines)


def without(text, *words):
    return "".join(line for line in text.splitlines(True) if not any(word in line for word in words))


@pytest.fixture
def verify(tmp_path):
    def run(text, *flags, reference=None):
        if reference is not None:
            (tmp_path / "good.log").write_text(reference)
            flags += ("--reference", tmp_path / "good.log")
        code, output, errors = call("verify", "-", "-o", "json", *flags, stdin=text)
        assert output, errors
        [entry] = json.loads(output)["files"]
        assert code == {"Passed": 0, "Failed": 1, "Inconclusive": 3}[entry["verdict"]]
        return entry

    return run


def named(entry):
    return [(each["name"], each["step"]) for each in entry["culprits"]]


SAVED = {
    "whole": lambda text: text,
    "only the checksums": lambda text: without(text, "Running", "return code"),
    "without host and process": lambda text: text.replace("gpu-a:7", "").replace("678 ", "678"),
    "without prefixes": lambda text: "\n".join(line.split("[INFO] ")[-1] for line in text.splitlines()),
    "run together": lambda text: text.replace("rank 0\n", "rank 0").replace("rank 1\n", "rank 1"),
}


@pytest.mark.parametrize("saved", SAVED)
def test_the_odd_rank_and_its_first_step_are_named(verify, saved):
    text = SAVED[saved](log(8, {0: WRONG}))
    entry = verify(text)

    assert (entry["verdict"], entry["checksumsAgree"], entry["processes"]) == ("Failed", False, 8)
    assert entry["culprits"] == [
        {"name": "rank 0", "rank": 0, "step": 200, "checksum": WRONG, "expected": RIGHT}
    ]
    assert f"at step 200, rank 0 logs {WRONG} and 7 others {RIGHT}" in call("verify", "-", stdin=text)[1]


@pytest.mark.parametrize("checksum", ["nan", "-inf", f"-{RIGHT}", f"{RIGHT}0"])
def test_checksums_are_compared_as_text(verify, checksum):
    assert named(verify(log(3, {2: checksum}))) == [("rank 2", 200)]


def test_processes_that_all_print_rank_0_are_told_apart(verify):
    text = log(3, {1: WRONG}, together=True)

    assert (
        named(verify(text))
        == named(verify(without(text, "Running", "return")))
        == [("process gpu-a:71", 200)]
    )


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (log(2, {0: "nan", 1: "nan"}), "at step 200, the checksum is nan"),
        (without(log(), "gpu-a:72"), "rank 2 was started, and logged nothing"),
        (without(log(), "gpu_device: 1"), "rank 1 did not reach its end"),
        (without(log(), f"200: {RIGHT} at GPU rank 3"), "rank 3 has no checksum at step 200"),
        (log().replace("3, return code: 0", "3, return code: 13"), "rank 3 ended with return code 13"),
        (log(steps=()), "rank 0 logged no checksum"),
        (without(log(), "INFO"), "rank 0 was started"),
        (log(1), "nothing to be compared with"),
        (log().replace(f"300: {RIGHT} at GPU rank 2", "300: 878"), "line is damaged"),
    ],
    ids=lambda value: value[:40] if "Running" not in value else "",
)
def test_what_proves_nothing_is_no_pass(verify, text, problem):
    entry = verify(text)

    assert entry["verdict"] == "Inconclusive"
    assert problem in entry["problem"]


def test_a_dead_run_gets_its_cause_and_ranks_may_end_at_different_steps(verify):
    dead = without(log(), "return code") + "torch.OutOfMemoryError: CUDA out of memory.\n"

    assert verify(dead)["cause"] == "out-of-memory"
    assert verify(without(log(), f"300: {RIGHT} at GPU rank 3"))["verdict"] == "Passed"


def test_a_reference_settles_a_tie_and_shows_what_all_processes_share(verify):
    tie, spread = log(2, {1: WRONG}), log(2, {0: WRONG, 1: WRONG}, together=True)

    assert (verify(tie)["verdict"], named(verify(tie))) == ("Failed", [])
    assert named(verify(tie, reference=log())) == [("rank 1", 200)]
    assert verify(spread)["verdict"] == "Passed"
    assert verify(spread, reference=log(2, together=True))["problem"].startswith("at step 200")
    assert verify(log(1), reference=log())["referenceSteps"] == 3
    assert verify(log(steps=[400]), reference=log())["problem"] == "it shares no step with the reference"


@pytest.mark.parametrize("other", [{"batch": 5}, {"model": "bert"}, {"together": True}])
def test_an_unlike_reference_is_only_noted(verify, other):
    entry = verify(log(), reference=log(2, {0: WRONG, 1: WRONG}, **other))

    assert (entry["verdict"], entry["notes"][0][:14]) == ("Passed", "not comparable")


@pytest.mark.parametrize(
    ("reference", "problem"),
    [
        ("", "is empty"),
        (log(3, {0: WRONG}), "not from a healthy run"),
        (log(1, {0: "nan"}), "not from a healthy run"),
        (log(steps=()), "no checksums"),
    ],
    ids=["empty", "split", "nan", "unchecked"],
)
def test_an_unsound_reference_is_refused(tmp_path, reference, problem):
    (tmp_path / "good.log").write_text(reference)

    assert problem in refusal("verify", "-", "--reference", tmp_path / "good.log", stdin=log())


def test_a_step_time_is_noted_from_three_percent_over_its_target_and_fails_from_eight(verify):
    text = log(times={2: 535, 3: 555.011})
    entry = verify(text, "--target-step-time", "513.0")

    assert (entry["status"], entry["verdict"], entry["slow"]) == ("passed", "Failed", 1)
    assert entry["problem"] == "slow: rank 3 took 555.011 ms a step, 8.2% over the target of 513"
    assert entry["notes"] == ["rank 2 took 535.000 ms a step, 4.3% over the target of 513"]
    assert verify(text)["notes"] == ["rank 3 took 555.011 ms a step, 5.6% over the median of 525.6"]
    assert verify(text.replace("step_time", ""), "--target-step-time", "513")["verdict"] == "Inconclusive"
    assert "milliseconds" in refusal("verify", "-", "--target-step-time", "513ms", stdin=text)


def test_each_model_and_launch_in_a_file_is_judged_apart():
    mixed = "".join(
        map("".join, zip(*(log(model=m).splitlines(True) for m in ("bert", "llama")), strict=True))
    )
    other_seed = log(3, dict.fromkeys(range(3), WRONG))
    text = mixed + "All tasks are completed.\n" + other_seed + log(3) + log(2, together=True) * 2

    files = json.loads(call("verify", "-", "-o", "json", stdin=text)[1])["files"]
    assert [(each["verdict"], each["processes"]) for each in files] == [
        ("Passed", n) for n in (4, 4, 3, 3, 2, 2)
    ]
