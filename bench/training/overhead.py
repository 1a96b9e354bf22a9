"""What fingerprints add to each model's training, at the default size and interval."""

from typing import cast

from burnin_training.device import open_device
from burnin_training.models import MODELS
from burnin_training.run import Run
from burnin_training.settings import Place, Settings
from burnin_training.trainer import Trainer, shape_of

TARGET_PERCENT = 1


def report(backend: str) -> bool:
    size, precision, steps = ("Medium", "BF16", 110) if backend == "cuda" else ("Tiny", "FP32", 1000)
    print(f"\n| {size}, {precision} | Parameters | Step | Fingerprint | Cost at an interval of 100 |")
    print("|---|---|---|---|---|")
    worst = 0.0
    for model in MODELS:
        settings = Settings(backend, model, size, precision, "Concurrent", 0, 10, 100, steps=steps)
        device = open_device(settings, Place())
        events = list(Run(Trainer(settings, shape_of(settings, device), device), Place()).events())
        spent = cast(dict[str, float], events[-1])
        step = (spent["computeMs"] + spent["updateMs"]) / spent["timedSteps"]
        fingerprint = spent["fingerprintMs"] / sum(each["event"] == "fingerprint" for each in events)
        percent = 100 * fingerprint / (settings.fingerprint_interval * step)
        worst = max(worst, percent)
        times = f"{step:.2f} ms | {fingerprint:.2f} ms | {percent:.2f}%"
        print(f"| {model} | {events[0]['parameters']:,} | {times} |", flush=True)
    return worst < TARGET_PERCENT
