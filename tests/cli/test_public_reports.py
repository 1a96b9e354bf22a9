"""Every input in ../shared/reports, with the command and the answer that lie beside it."""

import json
from typing import Any

import pytest

from support.burnin import SAMPLES, call

REPORTS = SAMPLES.parent / "reports"
ABSENT = pytest.param({}, marks=pytest.mark.skip("../shared/reports is absent, so no public report was read"))
CASES = json.loads((REPORTS / "expected.json").read_text()) if REPORTS.exists() else [ABSENT]


def cpus_in(cpu_list: str) -> int:
    ranges = [[int(end) for end in part.split("-")] for part in cpu_list.split(",")]
    return sum(ends[-1] - ends[0] + 1 for ends in ranges)


def has(answer: dict[str, Any], key: str, wanted: Any) -> bool:
    """Some keys describe the answer, and are no fields of it."""
    match key:
        case "noteMentions":
            return any(wanted in note for note in answer["notes"])
        case "problemMentions":
            return wanted in answer["problem"]
        case "allRanksNear":
            return all(rank["near"] for rank in answer["ranks"]) == wanted
        case "cpusPerRank":
            return {cpus_in(rank["cpus"]) for rank in answer["ranks"]} == {wanted}
        case "links":
            return wanted.items() <= answer["links"].items()
    return answer[key] == wanted


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.get("file"))
def test_a_report_gets_its_answer(case: dict[str, Any]) -> None:
    command = case["command"].removesuffix(" -o json").split()[1:]

    code, output, errors = call(*command, "-o", "json", cwd=REPORTS)

    assert (code, call(*command, cwd=REPORTS)[0], errors) == (case["exit"], case["exit"], "")
    answer = json.loads(output)
    if "files" in answer:
        answer = answer["files"][0] | {"verdict": answer["summary"]["verdict"]}
    assert [key for key, wanted in case["expect"].items() if not has(answer, key, wanted)] == [], answer
