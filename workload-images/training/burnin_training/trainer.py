"""A model on a device, and the parts of its training step."""

import hashlib
from dataclasses import replace

import torch

from burnin_training import collective
from burnin_training.device import Device, set_precision
from burnin_training.fingerprint import Hasher
from burnin_training.models import MODELS, Shape
from burnin_training.settings import Settings
from burnin_training.state import State

AUTOCAST = {"FP16": torch.float16, "BF16": torch.bfloat16, "FP8": torch.bfloat16}
# Keeps small gradients above FP16's zero. It is fixed, so that an overflow is never skipped in silence.
FP16_LOSS_SCALE = 256.0
# The rest is for CUDA, NCCL, cuDNN's workspaces and the allocator's gaps.
FILLED_SHARE = 0.8


def _seed_of(*parts: int) -> int:
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:7], "little")


class Trainer:
    def __init__(self, settings: Settings, shape: Shape, device: Device) -> None:
        set_precision(device, settings.precision)
        torch.manual_seed(_seed_of(settings.seed))
        with device.handle:
            self.model = MODELS[settings.model](shape, settings.precision)
        self.settings = settings
        self.device = device
        self.state = State(self.model)
        self.hash = Hasher(len(self.state.weights), device.handle)
        self._generator = torch.Generator(device.handle)
        self._loss_scale = FP16_LOSS_SCALE if settings.precision == "FP16" else 1.0

    def compute_gradients(self, step: int, stream: int = 0) -> torch.Tensor:
        """Returns the loss. Ranks that give the same `stream` get the same batch."""
        self._generator.manual_seed(_seed_of(self.settings.seed, step, stream))
        batch = self.model.batch(self._generator)
        self.state.gradients.zero_()
        low = AUTOCAST.get(self.settings.precision)
        with torch.autocast(self.device.handle.type, dtype=low, enabled=low is not None):
            loss: torch.Tensor = self.model(*batch)
        torch.autograd.backward(loss * self._loss_scale)
        return loss.detach()

    def update(self) -> None:
        self.state.update(min(1e-3, 0.1 / self.model.shape.width), self._loss_scale)

    def repeats_itself(self) -> bool:
        """Whether one batch gives the same gradients twice. PyTorch throws if it knows that it cannot."""
        hashes = set()
        for _ in range(2):
            self.compute_gradients(0)
            hashes.add(int(self.hash(self.state.gradients)))
        return len(hashes) == 1


def shape_of(settings: Settings, device: Device) -> Shape:
    shape = MODELS[settings.model].SHAPES["Large" if settings.size == "Fill" else settings.size]
    shape = replace(shape, batch=settings.batch_size or shape.batch)
    if settings.size != "Fill":
        return shape
    one, two = (_peak_bytes(settings, replace(shape, depth=depth), device) for depth in (1, 2))
    # In whole GiB, since like GPUs set aside slightly different amounts.
    total = round(torch.cuda.get_device_properties(device.handle).total_memory / 2**30) * 2**30
    depth = filling_depth(one, two, total)
    return replace(shape, depth=-collective.highest(-depth, device) if settings.is_distributed else depth)


def filling_depth(bytes_at_one: int, bytes_at_two: int, total_bytes: int) -> int:
    per_layer = bytes_at_two - bytes_at_one
    return max(1, 1 + int((FILLED_SHARE * total_bytes - bytes_at_one) // per_layer))


def _peak_bytes(settings: Settings, shape: Shape, device: Device) -> int:
    trainer = Trainer(settings, shape, device)
    # The first pass allocates the libraries' workspaces.
    trainer.compute_gradients(0)
    torch.cuda.reset_peak_memory_stats(device.handle)
    trainer.compute_gradients(0)
    peak = torch.cuda.max_memory_allocated(device.handle)
    del trainer
    torch.cuda.empty_cache()
    return peak
