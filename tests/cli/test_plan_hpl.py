"""`burnin plan` refuses the input for HPL that the worker would."""

import json
from pathlib import Path
from typing import Any

import pytest

from support.api import campaign_manifest
from support.burnin import call, text_of


def plan(folder: Path, gpus: int, **test: Any) -> tuple[int, str]:
    campaign = campaign_manifest(nodes={"selector": {}}, tests=[{"name": "solve"} | test])
    (folder / "campaign.json").write_text(json.dumps(campaign))
    code, _, errors = call("plan", folder / "campaign.json", "--nodes", 4, "--gpus", gpus)
    return code, errors


@pytest.mark.parametrize(
    ("gpus", "more", "refusal"),
    [
        (8, {}, None),
        (4, {"groups": {"sizes": [2]}}, None),
        (4, {}, "a grid of 4x2 does not have the job's 4 ranks"),
        (8, {"groups": {"sizes": [1, 2]}}, "test solve on 2 nodes"),
        (8, {"devices": {"count": 2}}, "the job's 2 ranks"),
    ],
)
def test_a_grid_must_fit_every_round(
    tmp_path: Path, gpus: int, more: dict[str, Any], refusal: str | None
) -> None:
    code, errors = plan(tmp_path, gpus, hpl={"grid": {"p": 4, "q": 2}}, **more)

    assert code == (2 if refusal else 0), errors
    assert refusal is None or refusal in errors


def test_a_dat_must_be_whole_and_fit_the_ranks(tmp_path: Path) -> None:
    dat = text_of("hpl-dat", "--gpus", 8, "--gpu-memory", "80Gi")
    assert plan(tmp_path, 8, hpl={"dat": dat})[0] == 0
    for gpus, text in ((4, dat), (8, dat[:300]), (8, dat.replace("16.0", "-1"))):
        code, errors = plan(tmp_path, gpus, hpl={"dat": text})
        assert (code, "hpl.dat: " in errors) == (2, True), errors
