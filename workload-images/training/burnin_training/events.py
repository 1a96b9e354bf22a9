"""What a rank tells the worker: one line of JSON for each event."""

import json
import os
import sys

Event = dict[str, object]


class Obstacle(Exception):
    """Something other than the hardware keeps the run from starting. `reason` is the result's."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


def format_event(rank: int, event: Event) -> str:
    return f"burnin-training {json.dumps({'rank': rank} | event, allow_nan=False)}\n"


def emit(rank: int, event: Event) -> None:
    # One write, so that no other rank's output lands inside the line.
    os.write(sys.stdout.fileno(), format_event(rank, event).encode())
