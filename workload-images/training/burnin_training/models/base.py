from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Generator, Tensor, nn


@dataclass(frozen=True)
class Shape:
    """Each model says what `length` and `classes` count. Memory grows linearly with `depth`."""

    width: int
    depth: int
    batch: int
    length: int
    classes: int = 0


class Model(nn.Module):
    """Calling it with a batch's tensors gives the loss. Its data has a pattern to learn, and noise that keeps
    the gradients from vanishing."""

    SHAPES: ClassVar[dict[str, Shape]]

    def __init__(self, shape: Shape, precision: str) -> None:
        super().__init__()
        self.shape = shape
        self.precision = precision

    def batch(self, generator: Generator) -> tuple[Tensor, ...]:
        """On the generator's device."""
        raise NotImplementedError


def integers(generator: Generator, limit: int, *size: int) -> Tensor:
    return torch.randint(limit, size, generator=generator, device=generator.device)


def noise(generator: Generator, *size: int) -> Tensor:
    return torch.randn(size, generator=generator, device=generator.device)
