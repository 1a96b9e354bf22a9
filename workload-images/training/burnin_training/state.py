"""A model's weights, gradients and optimizer, each in one tensor."""

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from burnin_training.fingerprint import COLUMNS

# cuBLAS picks its fastest kernels only for aligned operands.
ALIGNMENT = 64
BUCKET = 1 << 26


def _round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


class State:
    """Makes the model's parameters, and their gradients, views of `weights` and `gradients`."""

    def __init__(self, model: nn.Module) -> None:
        self.parameters = list(model.parameters())
        length = _round_up(sum(_round_up(each.numel(), ALIGNMENT) for each in self.parameters), COLUMNS)
        self.weights = torch.zeros(length, device=self.parameters[0].device)
        self.gradients = torch.zeros_like(self.weights)
        start = 0
        for parameter in self.parameters:
            place = slice(start, start + parameter.numel())
            parameter.data = self.weights[place].view_as(parameter).copy_(parameter.detach())
            parameter.grad = self.gradients[place].view_as(parameter)
            start += _round_up(parameter.numel(), ALIGNMENT)
        self.gradient_buckets = list(torch.split(self.gradients, BUCKET))
        self._weight_buckets = list(torch.split(self.weights, BUCKET))
        self._means = [torch.zeros_like(bucket) for bucket in self._weight_buckets]
        self._squares = [torch.zeros_like(bucket) for bucket in self._weight_buckets]
        self._steps = [self.weights.new_zeros(()) for _ in self._weight_buckets]

    def update(self, learning_rate: float, loss_scale: float) -> None:
        """AdamW. It divides the gradients by their own size, so only its epsilon feels the loss scale."""
        adamw(
            self._weight_buckets, self.gradient_buckets, self._means, self._squares, [], self._steps,
            fused=True, amsgrad=False, beta1=0.9, beta2=0.95, lr=learning_rate, weight_decay=0.1,
            eps=1e-8 * loss_scale, maximize=False,
        )  # fmt: skip

    def is_finite(self) -> Tensor:
        return (self.weights.sum() + self.gradients.sum()).isfinite()
