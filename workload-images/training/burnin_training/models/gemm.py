import math
from typing import Any

import torch
from torch import Generator, Tensor, nn
from torch.nn import functional

from burnin_training.models.base import Model, Shape, noise


def _fp8_product(left: Tensor, right: Tensor, left_type: torch.dtype) -> Tensor:
    """`left` times the transpose of `right`, each scaled to its type's range."""

    def quantised(matrix: Tensor, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
        scale = matrix.abs().amax().float().clamp_min(1e-20) / torch.finfo(dtype).max
        return (matrix.float() / scale).to(dtype, memory_format=torch.contiguous_format), scale

    left, left_scale = quantised(left, left_type)
    right, right_scale = quantised(right, torch.float8_e4m3fn)
    # cuBLASLt takes FP8 only by rows on the left, and by columns on the right.
    return torch._scaled_mm(left, right.mT, left_scale, right_scale, out_dtype=torch.bfloat16)


class Fp8Linear(torch.autograd.Function):
    """All three products in FP8: E4M3, and E5M2 for the gradient that comes in."""

    @staticmethod
    def forward(context: Any, rows: Tensor, weight: Tensor) -> Tensor:
        context.save_for_backward(rows, weight)
        return _fp8_product(rows, weight, torch.float8_e4m3fn)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        [gradient], (rows, weight) = gradients, context.saved_tensors
        return (
            _fp8_product(gradient, weight.mT, torch.float8_e5m2).float(),
            _fp8_product(gradient.mT, rows.mT, torch.float8_e5m2).float(),
        )


class Gemm(Model):
    """Square products and nothing else. A sample has `length` rows, since FP8 needs a multiple of 16."""

    SHAPES = {
        "Tiny": Shape(width=64, depth=2, batch=8, length=16),
        "Small": Shape(width=2048, depth=4, batch=128, length=16),
        "Medium": Shape(width=8192, depth=6, batch=512, length=16),
        "Large": Shape(width=16384, depth=8, batch=512, length=16),
    }

    def __init__(self, shape: Shape, precision: str) -> None:
        super().__init__(shape, precision)
        self.layers = nn.ModuleList(
            nn.Linear(shape.width, shape.width, bias=False) for _ in range(shape.depth)
        )

    def batch(self, generator: Generator) -> tuple[Tensor, ...]:
        size = self.shape.batch * self.shape.length, self.shape.width
        rows = noise(generator, *size)
        return rows, rows.roll(1, dims=1) + noise(generator, *size)

    def forward(self, rows: Tensor, targets: Tensor) -> Tensor:
        product = Fp8Linear.apply if self.precision == "FP8" else functional.linear
        for weight in self.layers.parameters():
            rows = torch.add(rows, product(rows, weight), alpha=self.shape.depth**-0.5)
        # A mean over the columns too would leave the gradients below FP16's range.
        return functional.mse_loss(rows, targets, reduction="sum") / (len(rows) * math.sqrt(self.shape.width))
