"""What to train. The worker checks every value and supplies the defaults."""

import argparse
import os
from dataclasses import dataclass


@dataclass(frozen=True)
class Place:
    """This process among the ranks."""

    rank: int = 0
    ranks: int = 1
    local_rank: int = 0
    local_ranks: int = 1

    @staticmethod
    def from_environment() -> "Place":
        """Open MPI's variables, which the worker also sets where it starts the ranks itself."""
        names = ("RANK", "SIZE", "LOCAL_RANK", "LOCAL_SIZE")
        return Place(*(int(os.environ[f"OMPI_COMM_WORLD_{name}"]) for name in names))


@dataclass(frozen=True)
class Settings:
    backend: str
    model: str
    size: str
    precision: str
    mode: str
    seed: int
    warmup_steps: int
    fingerprint_interval: int
    batch_size: int | None = None
    steps: int | None = None
    seconds: float | None = None
    pin: bool = False
    rendezvous: str | None = None
    inject: str | None = None
    inject_on: str | None = None

    @property
    def is_distributed(self) -> bool:
        return self.mode == "Distributed"

    def is_fingerprinted(self, step: int) -> bool:
        return step % self.fingerprint_interval == 0 or step == self.steps


def parse_settings() -> Settings:
    parser = argparse.ArgumentParser(
        prog="burnin_training", description="Run `burnin-worker training` instead."
    )
    for name in ("backend", "model", "size", "precision", "mode"):
        parser.add_argument(f"--{name}", required=True)
    for name in ("seed", "warmup-steps", "fingerprint-interval"):
        parser.add_argument(f"--{name}", required=True, type=int)
    length = parser.add_mutually_exclusive_group(required=True)
    length.add_argument("--steps", type=int)
    length.add_argument("--seconds", type=float)
    parser.add_argument("--batch-size", type=int)
    parser.add_argument("--pin", action="store_true")
    for name in ("rendezvous", "inject", "inject-on"):
        parser.add_argument(f"--{name}")
    return Settings(**vars(parser.parse_args()))
