"""Everything outside the model that decides a run's bits. Runs are compared only where it is the same."""

import ctypes
import hashlib
import importlib.metadata
import os
from collections.abc import Iterable
from pathlib import Path

import torch

from burnin_training.device import Device

# Variables with which libraries choose their kernels.
CPU_TUNING = ("ATEN_", "DNNL_", "MKL_", "ONEDNN_", "OPENBLAS_", "PYTORCH_")
GPU_TUNING = (
    "CUBLAS",
    "CUDNN_",
    "DISABLE_ADDMM",
    "NVIDIA_TF32",
    "PYTORCH_",
    "TORCH_BLAS",
    "TORCH_CUBLAS",
    "TORCH_CUDNN",
)
CPU_FACTS = ("model name", "model", "stepping", "cache size", "flags", "CPU part", "Features")


def identify(device: Device) -> dict[str, str]:
    if device.is_gpu:
        software = _software(_cuda_libraries(), build_digest(on_gpu=True))
        return {"hardware": _gpu(device), "driver": _driver(), "software": software}
    return {"hardware": _cpu(), "driver": "none", "software": _software([], build_digest(on_gpu=False))}


def build_digest(*, on_gpu: bool) -> str:
    """The host's CPU has no part in a GPU's bits, and must not keep like GPUs from being compared."""
    prefixes = GPU_TUNING if on_gpu else CPU_TUNING
    tuning = sorted(f"{name}={value}" for name, value in os.environ.items() if name.startswith(prefixes))
    lines = torch.__config__.show().splitlines()
    return _digest([*(line for line in lines if not (on_gpu and "CPU capability" in line)), *tuning])


def _digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="surrogateescape")).hexdigest()[:8]


def _gpu(device: Device) -> str:
    properties = torch.cuda.get_device_properties(device.handle)
    return f"{properties.name}, {properties.multi_processor_count} SMs"


def _cpu() -> str:
    lines = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().split("\n\n")[0].splitlines())
    facts = {name.strip(): value.strip() for name, _, value in lines}
    return (
        f"{facts.get('model name', os.uname().machine)}, {_digest(facts.get(name, '') for name in CPU_FACTS)}"
    )


def _driver() -> str:
    nvml = ctypes.CDLL("libnvidia-ml.so.1")
    version = ctypes.create_string_buffer(96)
    if status := nvml.nvmlInit_v2() or nvml.nvmlSystemGetDriverVersion(version, len(version)):
        raise RuntimeError(f"NVML does not tell the driver's version: error {status}")
    return version.value.decode()


def _cuda_libraries() -> list[str]:
    wheels = (
        each for each in importlib.metadata.distributions() if str(each.name).startswith("nvidia-cublas")
    )
    cudnn = torch.backends.cudnn.version()  # type: ignore[no-untyped-call]
    return [
        f"CUDA {torch.version.cuda}",
        f"cuDNN {cudnn}",
        *sorted(f"cuBLAS {each.version}" for each in wheels),
    ]


def _software(libraries: list[str], build: str) -> str:
    sources = _digest(
        path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parent.rglob("*.py"))
    )
    return ", ".join(
        [f"PyTorch {torch.__version__}", *libraries, f"build {build}", f"burnin_training {sources}"]
    )
