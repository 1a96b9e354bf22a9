"""One rank, from opening its device to its exit code."""

import torch

from burnin_training import collective
from burnin_training.device import open_device
from burnin_training.events import Obstacle, emit
from burnin_training.faults import drilled_fault
from burnin_training.run import Run
from burnin_training.settings import Place, Settings
from burnin_training.trainer import Trainer, shape_of

# As the allocators of CUDA and the CPU, and cuBLAS and cuDNN, put it.
NO_MEMORY = ("out of memory", "can't allocate memory", "_ALLOC_FAILED", "_ALLOCATION_FAILED")


def train(settings: Settings, place: Place) -> None:
    device = open_device(settings, place)
    if settings.is_distributed:
        collective.join(settings.rendezvous, device, place)
    trainer = Trainer(settings, shape_of(settings, device), device)
    for event in Run(trainer, place, drilled_fault(settings, place)).events():
        emit(place.rank, event)
    if settings.is_distributed:
        torch.distributed.destroy_process_group()


def reason_for(error: Exception) -> str | None:
    """None for an error that the hardware may have caused."""
    if isinstance(error, Obstacle):
        return error.reason
    if isinstance(error, MemoryError) or any(sign in str(error) for sign in NO_MEMORY):
        return "OutOfMemory"
    return "NotDeterministic" if "does not have a deterministic implementation" in str(error) else None


def run_rank(settings: Settings, place: Place) -> int:
    try:
        train(settings, place)
    except Exception as error:
        if (reason := reason_for(error)) is None:
            raise
        emit(place.rank, {"event": "obstacle", "reason": reason, "message": str(error)[:400]})
        return 1
    return 0
