"""The dcgm test, with the real worker and stand-ins for DCGM's programs."""

import json
import os

import pytest
from cli.tools import calls_of, campaign_of, install, verdict_of, work

from support.burnin import samples


def report(software="Pass", memory=("Pass", "Pass"), error=None):
    def test(name, statuses):
        warnings = {"warnings": [{"error_id": error, "warning": "see the manual"}]}
        results = [
            {"entity_group": "GPU", "entity_id": gpu, "status": status}
            | (warnings if status == "Fail" else {})
            for gpu, status in enumerate(statuses)
        ]
        return {"name": name, "results": results}

    categories = [
        {"category": "Deployment", "tests": [test("software", [software] * len(memory))]},
        {"category": "Hardware", "tests": [test("memory", memory)]},
    ]
    return json.dumps({"DCGM Diagnostic": {"test_categories": categories}}, indent=1)


def has_dcgm(burnin, output, ending="", gpus=2):
    burnin.has_gpus(*["81920"] * gpus)
    (burnin.folder / "output").write_text(output)
    install(burnin, "dcgmi", f'[ -s engine ] || exit 235\n[ "$1" = diag ] || exit 0\ncat output\n{ending}')
    install(burnin, "nv-hostengine", "echo $$ >engine; exec sleep 999")


def diagnose(burnin, *flags, gpus=2):
    return work(burnin, "dcgm", "--devices", gpus, *flags)


def blamed(document):
    return sorted({f["device"] for f in document.get("findings", []) if f["reason"] == "DiagnosticFailed"})


@pytest.mark.parametrize(
    ("output", "ending", "verdict"),
    [
        (report(), "", "Passed"),
        (report(memory=("Pass", "Fail"), error=4), "exit 226", "Failed/DiagnosticFailed"),
        (report(memory=("Pass", "Fail"), error=4), "kill -SEGV $$", "Failed/DiagnosticFailed"),
        (report(software="Fail", error=29), "exit 226", "Inconclusive/DcgmMisconfigured"),
        (report(memory=("Pass", "Fail"), error=46), "exit 226", "Inconclusive/DiagnosticUnclear"),
        (
            report(memory=("Pass", "Fail"), error=56).replace("Fail", "Pass"),
            "",
            "Inconclusive/DcgmMisconfigured",
        ),
        (report("Skip", ("Skip", "Skip")), "", "Inconclusive/NothingTested"),
        (report("Pass", ("Skip", "Skip")), "", "Inconclusive/NothingTested"),
        (report(memory=("Pass",)), "", "Inconclusive/GpusMissing"),
        (report()[:-5], "", "Inconclusive/NoResult"),
        ("", "", "Inconclusive/NoResult"),
        ("Error: a diagnostic is already running", "exit 217", "Inconclusive/DcgmUnavailable"),
        ("", "exit 203", "Inconclusive/ToolFailed"),
        (report(), "kill $PPID; sleep 999", "Inconclusive/Interrupted"),
    ],
    ids=lambda value: value if len(value) < 40 else "json",
)
def test_only_the_hardware_fails_and_only_work_passes(burnin, output, ending, verdict):
    has_dcgm(burnin, output, ending)

    document = diagnose(burnin)

    assert verdict_of(document) == verdict
    assert blamed(document) == (["gpu1"] if verdict.startswith("Failed") else [])


def test_level_one_needs_only_the_software_and_tells_of_what_was_skipped(burnin):
    has_dcgm(burnin, report("Pass", ("Skip", "Skip")))

    document = diagnose(burnin, "--level", 1)

    assert (verdict_of(document), document["measurements"]["tests"]) == ("Passed", 1)
    assert "DCGM skipped memory" in [finding["message"] for finding in document["findings"]]


def test_a_campaign_starts_an_engine_and_ends_it(burnin):
    has_dcgm(burnin, report())
    dcgm = {"level": 3, "parameters": ["diagnostic.test_duration=60", "memory.is_allowed=true"]}

    assert burnin.outcome(campaign_of(dcgm=dcgm))["verdict"] == "Passed"
    assert (
        calls_of(burnin, "dcgmi")[-1] == "diag -r 3 -j -p diagnostic.test_duration=60;memory.is_allowed=true"
    )
    with pytest.raises(ProcessLookupError):
        os.kill(int((burnin.folder / "engine").read_text()), 0)


def test_an_engine_that_answers_is_used(burnin):
    has_dcgm(burnin, report())
    (burnin.folder / "engine").write_text("somebody's")

    assert (verdict_of(diagnose(burnin)), calls_of(burnin, "nv-hostengine")) == ("Passed", [])


def test_an_engine_that_dies_or_is_absent_blames_nobody(burnin):
    has_dcgm(burnin, report())
    install(burnin, "nv-hostengine", "echo must be root; exit 1")

    document = diagnose(burnin)
    assert (document["reason"], document["log"]) == ("DcgmUnavailable", "must be root\n")
    burnin.env["PATH"] = str(burnin.folder)
    (burnin.folder / "nv-hostengine").unlink()
    assert diagnose(burnin)["reason"] == "ToolMissing"


def test_real_logs_get_their_verdicts(burnin):
    for log, expected in samples("dcgm").items():
        passed = expected["status"] == "passed"
        has_dcgm(burnin, log.read_text(), "" if passed else "exit 226", gpus=1)

        document = diagnose(burnin, "--level", 1, gpus=1)

        if expected["errorIds"] == [29]:  # Persistence mode is off.
            assert (verdict_of(document), blamed(document)) == ("Inconclusive/DcgmMisconfigured", []), log
        elif passed:
            assert document["verdict"] == "Passed", log
        else:  # Too slow, which only like nodes can judge.
            assert (verdict_of(document), blamed(document)) == ("Inconclusive/DiagnosticUnclear", []), log
            named = [each["device"] for each in document["findings"] if each["reason"] == "DiagnosticUnclear"]
            assert named == [f"gpu{index}" for index in expected["failedGpus"]], log
