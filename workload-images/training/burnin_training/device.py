"""The rank's GPU or CPU, set up so that the same work gives the same bits."""

import os
from dataclasses import dataclass

import torch
import torch.utils.deterministic

from burnin_training.events import Obstacle
from burnin_training.settings import Place, Settings

LEAST_TORCH = (2, 11)
LEAST_CAPABILITY = {"TF32": (8, 0), "BF16": (8, 0), "FP8": (8, 9)}


@dataclass(frozen=True)
class Device:
    handle: torch.device
    name: str
    uuid: str = ""

    @property
    def is_gpu(self) -> bool:
        return self.handle.type == "cuda"


def open_device(settings: Settings, place: Place) -> Device:
    if tuple(int(part) for part in torch.__version__.split(".")[:2]) < LEAST_TORCH:
        raise Obstacle(
            "ToolMissing", f"training needs PyTorch 2.11 or later, and this is {torch.__version__}"
        )
    # Both are read once, at the first product. The second would put FP32 on the tensor cores.
    os.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"
    os.environ.pop("TORCH_ALLOW_TF32_CUBLAS_OVERRIDE", None)
    # The same as use_deterministic_algorithms, which takes seconds to import the compiler.
    torch.set_deterministic_debug_mode("error")
    torch.utils.deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
    # The order of a sum on the CPU depends on the number of threads.
    torch.set_num_threads(1)
    return _open_gpu(place.local_rank) if settings.backend == "cuda" else _open_cpu(settings, place)


def _open_cpu(settings: Settings, place: Place) -> Device:
    cpus = sorted(os.sched_getaffinity(0))
    if not settings.pin or place.local_ranks > len(cpus):
        return Device(torch.device("cpu"), f"process{place.local_rank}")
    os.sched_setaffinity(0, {cpus[place.local_rank]})
    return Device(torch.device("cpu"), f"cpu{cpus[place.local_rank]}")


def _open_gpu(index: int) -> Device:
    if not torch.backends.cuda.is_built():  # type: ignore[no-untyped-call]
        raise Obstacle("ToolMissing", f"PyTorch {torch.__version__} was built without CUDA")
    try:
        torch.cuda.init()  # type: ignore[no-untyped-call]
    except RuntimeError as error:
        raise Obstacle("BackendUnavailable", f"CUDA does not start: {error}") from error
    if index >= torch.cuda.device_count():
        raise Obstacle("GpusMissing", f"CUDA shows only {torch.cuda.device_count()} GPUs")
    torch.cuda.set_device(index)
    torch.backends.cudnn.deterministic = True
    torch.backends.cudnn.benchmark = False
    # The worker lists the GPUs in the order of the bus, as the health watch numbers them.
    listed = os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")
    number = listed[index] if index < len(listed) and listed[index].isdecimal() else index
    uuid = torch.cuda.get_device_properties(index).uuid
    return Device(torch.device("cuda", index), f"gpu{number}", f"GPU-{uuid}")


def set_precision(device: Device, precision: str) -> None:
    if not device.is_gpu:
        return
    has, needs = torch.cuda.get_device_capability(device.handle), LEAST_CAPABILITY.get(precision, (0, 0))
    if has < needs:
        raise Obstacle(
            "PrecisionUnsupported",
            f"{precision} needs compute capability {needs[0]}.{needs[1]}, and {device.name} has "
            f"{has[0]}.{has[1]}; choose another precision",
        )
    inner = "tf32" if precision == "TF32" else "ieee"
    torch.backends.cuda.matmul.fp32_precision = inner
    torch.backends.cudnn.conv.fp32_precision = inner  # type: ignore[attr-defined]
    torch.backends.cudnn.rnn.fp32_precision = inner  # type: ignore[attr-defined]
    # The first has no deterministic gradient, and the second does FP32 on the tensor cores.
    torch.backends.cuda.enable_cudnn_sdp(False)
    torch.backends.cuda.enable_mem_efficient_sdp(precision != "FP32")
    if precision == "FP32" and not keeps_low_bits(device):
        raise Obstacle(
            "PrecisionUnsupported", "FP32 products lose their low bits; is NVIDIA_TF32_OVERRIDE set?"
        )


def keeps_low_bits(device: Device) -> bool:
    """TF32 has 10 bits after the point."""
    matrix = torch.full((256, 256), 1 + 2**-16, device=device.handle)
    return bool((matrix @ torch.eye(256, device=device.handle) > 1).all())
