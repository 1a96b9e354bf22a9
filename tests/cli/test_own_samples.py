"""The readers of other tools' output on tests/fixtures/samples, which need no ../shared."""

import json

import pytest
from cli.test_custom_run import replay_gpu_burn
from cli.test_verify import KINDS, SAVED
from cli.tools import verdict_of

from support.burnin import answer, call, refusal
from support.common import ROOT

FOLDER = ROOT / "tests/fixtures/samples"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


def names_in(*kinds):
    return [f"{kind}/{path.name}" for kind in kinds for path in sorted((FOLDER / kind).iterdir())]


def verified(log):
    code, output, errors = call("verify", "-", "-o", "json", stdin=log)
    assert errors == ""
    [entry] = json.loads(output)["files"]
    assert code == {"Passed": 0, "Failed": 1, "Inconclusive": 3}[entry["verdict"]]
    return entry


@pytest.mark.parametrize("name", names_in(*KINDS))
def test_a_log_gives_its_answer_however_it_was_saved(name):
    expected = EXPECTED[name] | {"kind": name.split("/")[0]}
    mention = expected.pop("notesMention", "")

    for form, save in SAVED.items():
        entry = verified(save((FOLDER / name).read_bytes()))

        assert {field: entry.get(field, "absent") for field in expected} == expected, form
        assert mention in " ".join(entry["notes"]), form


@pytest.mark.parametrize("kind", KINDS)
def test_each_reader_has_a_passing_a_failing_and_a_broken_log(kind):
    assert {EXPECTED[name]["status"] for name in names_in(kind)} == {"passed", "failed", "incomplete"}


def test_the_output_of_other_tools_is_unknown():
    others = [FOLDER / name for name in names_in("topo", "gpu-burn", "perftest", "host", "fleets")]

    code, output, _ = call("verify", *others, "-o", "json")

    assert (code, [entry["kind"] for entry in json.loads(output)["files"]]) == (2, ["unknown"] * len(others))


@pytest.mark.parametrize("name", names_in("topo"))
def test_a_matrix_gives_its_answer_and_is_refused_without_its_last_row(name):
    node = answer("topo", FOLDER / name)
    node["links"] = {pair: node["links"][pair] for pair in EXPECTED[name]["links"]}
    rows = (FOLDER / name).read_text().split("\n\n")[0].splitlines(keepends=True)

    assert {field: node[field] for field in EXPECTED[name]} == EXPECTED[name]
    assert "the matrix is cut off" in refusal("topo", "-", stdin="".join(rows[:-1]))


@pytest.mark.parametrize(("policy", "picked"), [("pack", [1, 3]), ("spread", [0, 2])])
def test_a_pick_in_a_mesh_goes_by_the_number_of_nvlinks(policy, picked):
    assert (
        answer("topo", FOLDER / "topo/uneven-mesh.txt", "--pick", 2, "--policy", policy)["picked"] == picked
    )


@pytest.mark.parametrize("name", names_in("gpu-burn"))
def test_the_gpu_burn_example_judges_a_log(burnin, name):
    outcome = replay_gpu_burn(burnin, FOLDER / name, 2)

    blamed = [each["device"] for each in outcome["findings"] if each["reason"] == "CheckFailed"]
    assert {"verdict": verdict_of(outcome), "blamed": blamed} == EXPECTED[name]
