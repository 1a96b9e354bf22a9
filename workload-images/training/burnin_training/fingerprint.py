"""A hash of a tensor's raw bits, computed on its device.

The 32-bit words form rows. Each word is multiplied by an odd key for its column and one for its row, and all
is summed modulo 2^64. So a change to one word always shows, and any other is missed about once in 2^31 times.
Integer sums are exact in any order, so every device gets the same hash.
"""

import torch
from torch import Tensor

COLUMNS = 1024
# What fits in a CPU's cache, and what keeps a GPU busy.
ROWS_AT_ONCE = {"cpu": 64, "cuda": 32768}


def _signed(word: int) -> int:
    return word - (1 << 64) if word >> 63 else word


def _keys(first: int, count: int, device: torch.device) -> Tensor:
    """SplitMix64 of each position, made odd."""
    keys = torch.arange(first, first + count, device=device) * _signed(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        keys = (keys ^ ((keys >> shift) & ((1 << (64 - shift)) - 1))) * _signed(factor)
    return keys | 1


class Hasher:
    """For FP32 tensors of one length, which is a multiple of COLUMNS."""

    def __init__(self, length: int, device: torch.device) -> None:
        self._column_keys = _keys(1, COLUMNS, device)
        self._row_keys = _keys(1 + COLUMNS, length // COLUMNS, device)

    def __call__(self, values: Tensor) -> Tensor:
        """Does not wait for the device."""
        rows = values.view(torch.int32).view(-1, COLUMNS)
        sums = [
            (part * self._column_keys).sum(dim=1)
            for part in torch.split(rows, ROWS_AT_ONCE[rows.device.type])
        ]
        return (torch.cat(sums) * self._row_keys).sum()


def format_hash(value: Tensor) -> str:
    return f"{int(value) % (1 << 64):016x}"
