"""Times the parts of each step without making the host wait for a GPU."""

import time
from collections import defaultdict
from itertools import pairwise

import torch

from burnin_training.device import Device


class _HostMark:
    def __init__(self) -> None:
        self._seconds = time.perf_counter()

    def until(self, later: "_HostMark") -> float:
        return (later._seconds - self._seconds) * 1000


class _GpuMark:
    def __init__(self) -> None:
        self._event = torch.cuda.Event(enable_timing=True)  # type: ignore[no-untyped-call]
        self._event.record()

    def until(self, later: "_GpuMark") -> float:
        later._event.synchronize()
        return float(self._event.elapsed_time(later._event))


class Stopwatch:
    def __init__(self, device: Device) -> None:
        self.milliseconds: dict[str, float] = defaultdict(float)
        self._mark = _GpuMark if device.is_gpu else _HostMark
        self._laps: list[tuple[str, _GpuMark | _HostMark]] = []

    def lap(self, part: str) -> None:
        """The time since the last lap was spent on `part`."""
        self._laps.append((part, self._mark()))

    def collect(self) -> None:
        """Adds the laps so far to `milliseconds`, which waits for the device."""
        for (_, start), (part, end) in pairwise(self._laps):
            self.milliseconds[part] += start.until(end)  # type: ignore[arg-type]
        self._laps.clear()
