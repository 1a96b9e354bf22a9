"""What the API server makes of a training test."""

import pytest

from support.api import campaign_manifest

CPUS = {"nodes": {"selector": {}, "resource": "none"}}


def training(settings, **of_test):
    return {"tests": [{"name": "train", "training": settings} | of_test]}


MISTAKES = [
    (training({"model": "AlexNet"}), 'Unsupported value: "AlexNet": supported values: "Llama"'),
    (training({"precision": "INT8"}), "spec.tests[0].training.precision"),
    (training({"precision": "FP8"}), "only the model GEMM trains in FP8"),
    (training({"steps": 200, "duration": "1m"}), "at most one of steps and duration"),
    (training({"steps": 10}), "more than warmupSteps"),
    (training({"tolerance": "0.03"}), "spec.tests[0].training.tolerance"),
    (training({"duration": "1h"}, timeout="1h"), "longer than training.duration"),
    (training({"targetStepTimeMs": 513}, limits=[]), "would replace training.targetStepTimeMs"),
    (training({}, groups={"sizes": [2]}), "Distributed training run on groups"),
    (training({"cpuRanks": 2}), "cpuRanks has no meaning"),
    (training({"precision": "TF32"}) | CPUS, "needs GPUs"),
    (training({"size": "Fill"}) | CPUS, "needs GPUs"),
    (training({}) | {"drill": {"node": "a", "fault": "swap"}}, "only an sdc test can inject it"),
    ({"drill": {"node": "a", "fault": "weight-flip"}}, "only a training test can inject it"),
]


def apply(api, spec):
    return api.kubectl("apply", "--dry-run=server", "-f", "-", stdin=campaign_manifest(**spec))


def test_each_mistake_is_refused_at_apply(api):
    for spec, named in MISTAKES:
        assert named in apply(api, spec).stderr, spec


@pytest.mark.parametrize(
    "spec",
    [
        training({}) | {"drill": {"node": "a", "fault": "stray-flip"}},
        training({"model": "GEMM", "precision": "FP8", "size": "Fill", "targetStepTimeMs": 513.5}),
        training({"mode": "Distributed", "cpuRanks": 2}, groups={"sizes": [1, 2]}, pod={"hostNetwork": True})
        | CPUS,
    ],
)
def test_a_sound_test_applies(api, spec):
    applied = apply(api, spec)

    assert applied.returncode == 0, applied.stderr
