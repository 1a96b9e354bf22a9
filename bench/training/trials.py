"""Trains with one flipped bit, many times in each process, since PyTorch takes seconds to start."""

import random
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

from burnin_training import collective
from burnin_training.device import Device, open_device
from burnin_training.events import format_event
from burnin_training.faults import Fault
from burnin_training.run import Run
from burnin_training.settings import Place, Settings
from burnin_training.trainer import Trainer, shape_of

RANKS = 3
STEPS = 20


@dataclass(frozen=True)
class Flip:
    name: str
    kind: str
    on_fingerprint: bool
    bits: range = range(1)

    def trial(self, number: int) -> "Trial":
        chance = random.Random(number)
        step = STEPS if self.on_fingerprint else chance.randrange(1, STEPS)
        return Trial(number % RANKS, Fault(self.kind, step, number, chance.choice(self.bits)))


@dataclass(frozen=True)
class Trial:
    rank: int = 0
    fault: Fault | None = None


@dataclass(frozen=True)
class Output:
    """Of one rank."""

    lines: str
    floating_sum: str


def _train(settings: Settings, device: Device, place: Place, trial: Trial) -> Output:
    trainer = Trainer(settings, shape_of(settings, device), device)
    events = Run(trainer, place, trial.fault if trial.rank == place.rank else None).events()
    lines = "".join(format_event(place.rank, event) for event in events)
    # CP-Bench's checksum: each tensor's sum after the update, added up on the host.
    return Output(lines, repr(sum(float(each.detach().sum()) for each in trainer.state.parameters)))


def _as_rank(settings: Settings, rank: int, trials: list[Trial]) -> list[Output]:
    # The ranks share one device. The worker judges their lines, and cannot tell.
    place = Place(rank, RANKS)
    device = open_device(settings, place)
    if settings.is_distributed:
        collective.join(settings.rendezvous, device, place)
    clean = _train(settings, device, place, Trial())
    return [
        _train(settings, device, place, trial) if settings.is_distributed or trial.rank == rank else clean
        for trial in trials
    ]


def train(backend: str, mode: str, trials: list[Trial], folder: Path) -> list[tuple[Output, ...]]:
    """For each trial, every rank's output."""
    settings = Settings(
        backend, "Llama", "Tiny", "FP32", mode, 0, 0, STEPS, steps=STEPS, rendezvous=f"file://{folder}/{mode}"
    )
    with get_context("spawn").Pool(RANKS) as pool:
        by_rank = pool.starmap(_as_rank, [(settings, rank, trials) for rank in range(RANKS)], chunksize=1)
    return list(zip(*by_rank, strict=True))
