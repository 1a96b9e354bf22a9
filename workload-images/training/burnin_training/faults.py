"""Faults for drills and benchmarks."""

import os
import random
from dataclasses import dataclass

import torch
from torch import Tensor

from burnin_training.settings import Place, Settings
from burnin_training.state import State

TOP_MANTISSA_BIT = 22


@dataclass(frozen=True)
class Fault:
    """`seed` chooses the element that it strikes."""

    kind: str
    step: int
    seed: int = 0
    bit: int = 0

    def before_products(self, step: int, state: State) -> None:
        if step == self.step and self.kind == "weight-flip":
            _flip(self._element([each.detach() for each in state.parameters]), self.bit)

    def after_products(self, step: int, state: State) -> None:
        if step != self.step:
            return
        gradients = [each.grad for each in state.parameters if each.grad is not None]
        if self.kind == "bitflip":
            _flip(self._element(gradients), self.bit)
        elif self.kind == "nan":
            self._element(gradients).fill_(torch.nan)
        elif self.kind == "stray-flip":
            # A low bit is mostly rounded away before it reaches a weight, and a drill must be seen.
            _flip(state.gradients[int(state.gradients.abs().argmax())], TOP_MANTISSA_BIT)

    def _element(self, tensors: list[Tensor]) -> Tensor:
        chance = random.Random(self.seed)
        [tensor] = chance.choices(tensors, [each.numel() for each in tensors])
        return tensor.view(-1)[chance.randrange(tensor.numel())]


def _flip(element: Tensor, bit: int) -> None:
    element.unsqueeze(0).view(torch.int32).bitwise_xor_(1 << bit)


def drilled_fault(settings: Settings, place: Place) -> Fault | None:
    """A drill strikes the last rank of its node, by the first fingerprint."""
    is_here = settings.inject_on in (None, os.environ.get("BURNIN_NODE"))
    if not settings.inject or not is_here or place.local_rank != place.local_ranks - 1:
        return None
    step = min(settings.fingerprint_interval, settings.steps or settings.fingerprint_interval)
    return Fault(
        settings.inject, max(1, step // 2) if settings.inject == "stray-flip" else step, settings.seed
    )
