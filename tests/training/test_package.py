"""The package's parts, on real PyTorch."""

import random
import struct
from dataclasses import replace

import pytest
import torch

from burnin_training.device import keeps_low_bits, open_device
from burnin_training.faults import Fault, drilled_fault
from burnin_training.fingerprint import COLUMNS, Hasher, format_hash
from burnin_training.identity import build_digest, identify
from burnin_training.models import MODELS
from burnin_training.rank import reason_for
from burnin_training.run import Run
from burnin_training.settings import Place, Settings
from burnin_training.trainer import FILLED_SHARE, Trainer, filling_depth, shape_of

TINY = Settings(
    "cpu", "Llama", "Tiny", "FP32", "Concurrent", seed=0, warmup_steps=1, fingerprint_interval=2, steps=4
)
CPU = open_device(TINY, Place())


def trainer_of(**changes):
    settings = replace(TINY, **changes)
    return Trainer(settings, shape_of(settings, CPU), CPU)


def events(fault=None, **changes):
    return list(Run(trainer_of(**changes), Place(), fault).events())


def fingerprints(fault=None, **changes):
    return {each["step"]: each for each in events(fault, **changes) if each["event"] == "fingerprint"}


@pytest.mark.parametrize("model", MODELS)
def test_each_model_repeats_itself_and_gets_other_bits_in_each_precision(model):
    precisions = ["FP32", "BF16", "FP16"] + ["FP8"] * (model == "GEMM")
    hashes = set()
    for precision in precisions:
        first, second = (fingerprints(model=model, precision=precision) for _ in range(2))

        assert first == second, precision
        assert first[4]["finite"], precision
        hashes.add(first[4]["weights"])
    assert len(hashes) == len(precisions)


@pytest.mark.parametrize("model", MODELS)
def test_each_model_learns_with_all_its_parameters(model):
    trainer = trainer_of(model=model)

    def unseen_loss():
        return sum(float(trainer.compute_gradients(step, stream=1)) for step in range(8))

    before = unseen_loss()
    for step in range(100):
        trainer.compute_gradients(step)
        trainer.update()

    assert unseen_loss() < 0.97 * before
    assert all(each.grad.abs().max() > 0 for each in trainer.state.parameters)


@pytest.mark.parametrize("model", MODELS)
def test_each_size_has_more_parameters_than_the_last_and_takes_its_batch(model):
    counts = []
    for shape in MODELS[model].SHAPES.values():
        with torch.device("meta"):
            counts.append(sum(each.numel() for each in MODELS[model](shape, "FP32").parameters()))

    assert list(MODELS[model].SHAPES) == ["Tiny", "Small", "Medium", "Large"]
    assert counts == sorted(set(counts))
    # Weights, gradients and the optimizer take 16 bytes each, and must leave room on a GPU of 80 GB.
    assert counts[-1] * 16 < 40e9
    assert events(model=model, batch_size=3)[0]["batch"] == 3


def test_the_seed_and_the_batch_size_decide_the_bits_and_the_warm_up_does_not():
    usual = fingerprints()

    assert fingerprints(warmup_steps=2) == usual
    assert fingerprints(seed=1)[2]["weights"] != usual[2]["weights"]
    assert fingerprints(batch_size=5)[2]["weights"] != usual[2]["weights"]


def test_the_last_step_is_fingerprinted_and_a_duration_goes_on_to_a_fingerprint_past_the_warm_up():
    assert list(fingerprints(steps=5)) == [2, 4, 5]
    end = events(steps=None, seconds=1e-9, warmup_steps=4)[-1]
    assert (end["steps"], end["timedSteps"]) == (6, 2)


@pytest.mark.parametrize(("kind", "part"), [("bitflip", "gradients"), ("weight-flip", "weights")])
def test_a_low_bit_shows_at_its_step_and_not_before(kind, part):
    clean = fingerprints()
    for seed in range(10):
        drilled = fingerprints(Fault(kind, 4, seed))

        assert drilled[2] == clean[2]
        assert drilled[4][part] != clean[4][part]


def test_a_stray_flip_reaches_the_weights_a_nan_ends_the_run_and_slow_changes_no_bit():
    clean = fingerprints()

    assert fingerprints(Fault("stray-flip", 3))[4]["weights"] != clean[4]["weights"]
    assert [(step, each["finite"]) for step, each in fingerprints(Fault("nan", 1)).items()] == [(2, False)]
    assert fingerprints(Fault("slow", 2)) == clean


def test_a_drill_strikes_the_last_rank_of_its_node_alone(monkeypatch):
    monkeypatch.setenv("BURNIN_NODE", "b")
    drill = replace(TINY, inject="bitflip", inject_on="b")
    first, last = Place(2, 4, 0, 2), Place(3, 4, 1, 2)

    assert drilled_fault(drill, last) == Fault("bitflip", 2)
    assert drilled_fault(drill, first) is None
    assert drilled_fault(replace(drill, inject_on="a"), last) is None


def test_the_hash_is_the_documented_sum():
    def key(position):
        word = position * 0x9E3779B97F4A7C15 % 2**64
        word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
        return word ^ word >> 31 | 1

    values = torch.randn(70 * COLUMNS, generator=torch.Generator().manual_seed(1))
    words = struct.unpack(f"{len(values)}i", struct.pack(f"{len(values)}f", *values.tolist()))
    total = sum(w * key(1 + i % COLUMNS) * key(1 + COLUMNS + i // COLUMNS) for i, w in enumerate(words))

    assert format_hash(Hasher(len(values), CPU.handle)(values)) == f"{total % 2**64:016x}"


def test_the_hash_sees_flips_swaps_and_changes_that_cancel_in_a_sum():
    chance = random.Random(1)
    words = torch.randn(4 * COLUMNS, generator=torch.Generator().manual_seed(1)).view(torch.int32)
    hasher = Hasher(len(words), CPU.handle)
    for _ in range(300):
        one, other = chance.sample(range(len(words)), 2)
        flipped, swapped, cancelled = (words.clone() for _ in range(3))
        flipped[one] ^= chance.choice([1 << bit for bit in range(31)] + [-(1 << 31)])
        swapped[[one, other]] = words[[other, one]]
        cancelled[one] += 1
        cancelled[other] -= 1

        assert len({int(hasher(each)) for each in (words, flipped, swapped, cancelled)}) == 4


def test_an_operation_that_cannot_be_deterministic_is_an_obstacle_and_a_cuda_error_is_not():
    with pytest.raises(RuntimeError) as refusal:
        torch.zeros(2).put_(torch.tensor([0, 0]), torch.ones(2))

    assert reason_for(refusal.value) == "NotDeterministic"
    assert reason_for(RuntimeError("CUDA error: an illegal memory access was encountered")) is None


def test_a_model_that_does_not_repeat_itself_says_so_and_does_not_train():
    trainer = trainer_of()
    trainer.model.register_forward_hook(lambda _model, _batch, loss: loss * torch.rand(()))

    assert [(each["event"], each["repeats"]) for each in Run(trainer, Place()).events()] == [("start", False)]


def test_products_in_fewer_bits_are_told_from_true_fp32():
    assert keeps_low_bits(CPU)
    with torch.autocast("cpu", torch.bfloat16):
        assert not keeps_low_bits(CPU)


def test_a_variable_that_chooses_kernels_changes_the_identity(monkeypatch):
    usual = identify(CPU)
    monkeypatch.setenv("HOSTNAME", "another")
    assert identify(CPU) == usual

    monkeypatch.setenv("ATEN_CPU_CAPABILITY", "avx2")
    assert identify(CPU)["software"] != usual["software"]


def test_the_hosts_cpu_has_no_part_in_a_gpus_identity(monkeypatch):
    usual = build_digest(on_gpu=True)
    shown = torch.__config__.show()
    monkeypatch.setenv("OPENBLAS_CORETYPE", "Haswell")
    monkeypatch.setattr(torch.__config__, "show", lambda: shown.replace("usage: ", "usage: another "))
    assert torch.__config__.show() != shown
    assert build_digest(on_gpu=True) == usual

    monkeypatch.setenv("CUBLASLT_WORKSPACE_SIZE", "0")
    assert build_digest(on_gpu=True) != usual


def test_fill_takes_the_most_layers_that_fit():
    depth = filling_depth(10, 13, 80)

    assert 10 + 3 * (depth - 1) <= FILLED_SHARE * 80 < 10 + 3 * depth
    assert filling_depth(100, 130, 80) == 1
