"""One rank's run, as a stream of events."""

import os
import socket
import time
from collections.abc import Iterator
from itertools import count

import torch

from burnin_training import collective
from burnin_training.events import Event
from burnin_training.faults import Fault
from burnin_training.fingerprint import format_hash
from burnin_training.identity import identify
from burnin_training.settings import Place
from burnin_training.stopwatch import Stopwatch
from burnin_training.trainer import Trainer


class Run:
    def __init__(self, trainer: Trainer, place: Place, fault: Fault | None = None) -> None:
        self._trainer = trainer
        self._settings = trainer.settings
        self._place = place
        self._fault = fault
        self._watch = Stopwatch(trainer.device)

    def events(self) -> Iterator[Event]:
        repeats = self._trainer.repeats_itself()
        yield self._introduction() | {"repeats": repeats}
        if self._on_any_rank(not repeats):
            return
        began = time.monotonic()
        for step in count(1):
            fingerprint = self._step(step)
            if step == self._settings.warmup_steps:
                self._watch.collect()
                self._watch.milliseconds.clear()
            if fingerprint is None:
                continue
            self._watch.collect()
            yield fingerprint
            if self._on_any_rank(not fingerprint["finite"] or self._is_over(step, time.monotonic() - began)):
                yield self._summary(step)
                return

    def _step(self, step: int) -> Event | None:
        trainer, state, watch = self._trainer, self._trainer.state, self._watch
        is_fingerprinted = self._settings.is_fingerprinted(step)
        watch.lap("idle")
        own_batch = self._settings.is_distributed and not is_fingerprinted
        loss = self._compute(step, 1 + self._place.rank if own_batch else 0)
        watch.lap("compute")
        # Before the all-reduce, which would give every rank the same damage.
        if is_fingerprinted:
            weights, gradients = trainer.hash(state.weights), trainer.hash(state.gradients)
            finite = state.is_finite() & loss.isfinite()
            watch.lap("fingerprint")
        if self._settings.is_distributed:
            collective.average(state.gradient_buckets)
        trainer.update()
        watch.lap("update")
        if not is_fingerprinted:
            return None
        return {
            "event": "fingerprint",
            "step": step,
            "weights": format_hash(weights),
            "gradients": format_hash(gradients),
            "finite": bool(finite),
            "loss": f"{float(loss):.6g}",
        }

    def _compute(self, step: int, stream: int) -> torch.Tensor:
        trainer, fault = self._trainer, self._fault
        if fault is None:
            return trainer.compute_gradients(step, stream)
        if fault.kind == "slow":
            trainer.compute_gradients(step, stream)
        fault.before_products(step, trainer.state)
        loss = trainer.compute_gradients(step, stream)
        fault.after_products(step, trainer.state)
        return loss

    def _is_over(self, step: int, seconds: float) -> bool:
        if self._settings.seconds is None:
            return step == self._settings.steps
        return seconds >= self._settings.seconds and step > self._settings.warmup_steps

    def _on_any_rank(self, holds: bool) -> bool:
        """Ranks that train together must stop together."""
        return (
            bool(collective.highest(int(holds), self._trainer.device))
            if self._settings.is_distributed
            else holds
        )

    def _introduction(self) -> Event:
        settings, device, shape = self._settings, self._trainer.device, self._trainer.model.shape
        return {
            "event": "start",
            "host": socket.gethostname(),
            "node": os.environ.get("BURNIN_NODE", socket.gethostname()),
            "device": device.name,
            "uuid": device.uuid,
            "batch": shape.batch,
            "parameters": sum(each.numel() for each in self._trainer.state.parameters),
            "model": f"{settings.model} {settings.size}, {shape.depth} x {shape.width}, "
            f"{settings.precision}, batch {shape.batch}",
            **identify(device),
        }

    def _summary(self, step: int) -> Event:
        spent = self._watch.milliseconds
        return {
            "event": "end",
            "steps": step,
            "timedSteps": max(0, step - self._settings.warmup_steps),
            "computeMs": spent["compute"],
            "updateMs": spent["update"],
            "fingerprintMs": spent["fingerprint"],
        }
