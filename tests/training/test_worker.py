"""The worker with real ranks."""

import signal
import sys
from pathlib import Path

import pytest

SHORT = "--devices 0 --no-pin --fingerprint-interval 6 --warmup-steps 2 --steps 12"


def test_ranks_that_train_alone_agree_and_a_later_run_matches_them(worker):
    first = worker.run(f"{SHORT} --cpu-ranks 2")

    assert (first["outcome"], first["message"]) == ("Passed", "2 ranks agree up to step 12")
    assert [step for step, _ in first["fingerprints"]["byStep"]] == [6, 12]
    for device in first["devices"]:
        speed = device["measurements"]
        assert speed["samplesPerSecond"] == pytest.approx(4 * 1000 / speed["stepTimeMs"], rel=1e-4)

    worker.has_reference(first)
    later = worker.run("--devices 0 --cpu-ranks 1 --fingerprint-interval 6 --duration 1ms --reference good")
    assert (later["outcome"], later["measurements"]["referenceSteps"]) == ("Passed", 2)


def test_a_drilled_rank_of_three_that_train_together_is_named(worker):
    document = worker.run(f"{SHORT} --cpu-ranks 3 --mode Distributed --inject bitflip")

    assert (document["outcome"], document["blamed"]) == ("Failed/DataCorruption", [("process2", 6)])
    assert "rank 2's gradients differ from those on which 2 ranks agree" in document["message"]


def test_a_tie_is_settled_by_training_again(worker):
    document = worker.run(f"{SHORT} --cpu-ranks 2 --inject weight-flip")

    assert document["blamed"] == [("process1", 6)]
    assert "weights differ from those that a second training bore out" in document["message"]


def test_damage_that_the_all_reduce_spreads_shows_against_a_reference_and_names_no_rank(worker):
    together = f"{SHORT} --cpu-ranks 2 --mode Distributed"
    worker.has_reference(worker.run(together))

    document = worker.run(f"{together} --reference good --inject stray-flip")
    assert (document["outcome"], document["blamed"]) == ("Failed/DataCorruption", [("", 6)])


def test_running_out_of_memory_is_inconclusive_with_a_hint(worker):
    worker.has_python(f'#!/bin/sh\nulimit -d 2000000\nexec {sys.executable} "$@"\n')

    document = worker.run(f"{SHORT} --cpu-ranks 1 --model GEMM --batch-size 1000000")
    assert document["outcome"] == "Inconclusive/OutOfMemory"
    assert "smaller size or batchSize" in document["message"]


def test_a_python_without_pytorch_or_without_cuda_is_named(worker):
    worker.has_gpus(1)
    document = worker.run("--devices 1")
    assert document["outcome"] == "Inconclusive/ToolMissing"
    assert "built without CUDA" in document["message"]

    worker.has_python(f'#!/bin/sh\nexec {sys.executable} -S "$@"\n')
    document = worker.run("--devices 1")
    assert document["outcome"] == "Inconclusive/ToolMissing"
    assert "PyTorch does not load: No module named 'torch'" in document["message"]

    del worker.env["PYTHONPATH"]
    assert "needs PyTorch and the package burnin_training" in worker.run("--devices 1")["message"]


def test_sigterm_leaves_no_rank_even_one_that_ignores_it(worker):
    worker.has_python(f'#!/bin/sh\ntrap "" TERM\necho $$\nexec {sys.executable} "$@"\n')
    process = worker.start(
        "--devices 0 --cpu-ranks 2 --mode Distributed --duration 1h --fingerprint-interval 2"
    )
    ranks = [int(process.stdout.readline()) for _ in range(2)]
    next(line for line in process.stdout if '"fingerprint"' in line)
    process.send_signal(signal.SIGTERM)

    assert worker.finish(process)["outcome"] == "Inconclusive/Interrupted"
    assert not any(Path(f"/proc/{rank}").exists() for rank in ranks)


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("--devices 0 --model AlexNet", "AlexNet not in {Llama"),
        ("--devices 1 --precision FP8", "only the model GEMM"),
        ("--devices 0 --size Fill", "need GPUs"),
        ("--devices 1 --cpu-ranks 2", "needs --devices 0"),
        ("--devices 0 --steps 10", "more than --warmup-steps"),
        ("--devices 0 --steps 20 --duration 1m", "excludes"),
        ("--devices 0 --reference ../good", "--reference"),
    ],
)
def test_a_mistake_is_a_usage_error(worker, flags, named):
    process = worker.start(flags)

    assert named in process.communicate()[0]
    assert process.returncode == 2
