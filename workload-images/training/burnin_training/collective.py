"""What the ranks of a distributed run do together."""

import torch
import torch.distributed as dist
from torch import Tensor

from burnin_training.device import Device
from burnin_training.events import Obstacle
from burnin_training.settings import Place


def join(rendezvous: str | None, device: Device, place: Place) -> None:
    try:
        dist.init_process_group(
            "nccl" if device.is_gpu else "gloo",
            init_method=rendezvous,
            rank=place.rank,
            world_size=place.ranks,
            device_id=device.handle if device.is_gpu else None,
        )
    except (dist.DistNetworkError, dist.DistStoreError) as error:
        raise Obstacle("LaunchFailed", f"the ranks cannot meet at {rendezvous}: {error}") from error


def highest(value: int, device: Device) -> int:
    """Of all the ranks' values."""
    shared = torch.tensor([value], device=device.handle)
    dist.all_reduce(shared, dist.ReduceOp.MAX)
    return int(shared)


def average(buckets: list[Tensor]) -> None:
    """All-reduces in fixed point.

    A floating sum depends on its order, which NCCL chooses by the network's shape. Two healthy groups would
    then get different bits.
    """
    ranks = dist.get_world_size()
    peaks = torch.stack([bucket.abs().amax() for bucket in buckets])
    # Positive floats are ordered as their bits are, with NaN above all.
    dist.all_reduce(peaks.view(torch.int32), dist.ReduceOp.MAX)
    scales = 2.0 ** (30 - (ranks - 1).bit_length()) / peaks.clamp_min(1e-20)
    for bucket, scale in zip(buckets, scales, strict=True):
        whole = bucket.mul_(scale).round_().to(torch.int32)
        dist.all_reduce(whole)
        bucket.copy_(whole).div_(scale * ranks)
