"""`burnin retest` and `burnin release`."""

import tarfile

from support.api import NODES, RECORDS
from support.common import FAILED, eventually
from support.hall import AWKWARD, SDC, Hall


def history(api, node):
    return api.get(f"{RECORDS}/{node}")["status"]["history"]


def test_a_retest_brings_a_node_back_and_a_corrupting_gpu_needs_a_person(api, fleet, operator, cli):
    hall = Hall(api, fleet)
    hall.add("good", "lost")
    hall.add("wrong", taints=[{"key": "nvidia.com/gpu", "value": "theirs", "effect": "NoSchedule"}])
    hall.lost, hall.corrupt = {"lost"}, {"wrong": "1 wrong product"}
    api.start(tests=[SDC])
    api.finish()
    assert api.quarantined() == {"lost": "GpuLost", "wrong": "DataCorruption"}

    assert "node good is not retested: it has not failed" in cli.refusal("retest", "good")
    assert "no campaign 'burm'; the cluster has burn" in cli.refusal("retest", "lost", "--campaign", "burm")
    assert "node good is not quarantined" in cli.refusal("release", "wrong", "good", "--reason", "fine")
    assert "it must say why" in cli.refusal("release", "wrong", "--reason", " ")
    assert "over 500 bytes" in cli.refusal("release", "wrong", "--reason", "x" * 501)
    assert len(api.quarantined()) == 2

    assert "lost Failed (GpuLost)" in cli.text("retest", "lost", "--wait", code=1)
    hall.lost, hall.corrupt = set(), {}
    lost, wrong = cli.json("retest", "lost", "wrong", "lost", "--wait", code=3)["retests"]
    assert (lost["verdict"], lost["quarantined"]) == ("Passed", False)
    assert (wrong["reason"], wrong["quarantined"]) == ("NeedsReplacement", True)
    assert api.verdicts(lost["campaign"]) == {"lost": "Passed/AllTestsPassed"}

    assert "wrong is released; it had failed with DataCorruption" in cli.text(
        "release", "wrong", "--reason", AWKWARD
    )
    assert [taint["value"] for taint in api.node("wrong")["spec"]["taints"]] == ["theirs"]
    eventually(lambda: history(api, "wrong")[-1]["event"] == "Released")
    assert history(api, "wrong")[-1]["message"] == AWKWARD
    with tarfile.open(cli.folder / cli.json("evidence", "wrong")["file"]) as archive:
        summary = archive.extractfile("evidence-wrong/summary.txt").read().decode()
    assert "Released a person ended the quarantine" in " ".join(summary.split())

    assert cli.json("report", "burn", code=1)["summary"]["failed"] == 1
    cli.text("retest", "wrong", "--campaign", "burn", "--wait")
    assert cli.json("report", "burn")["verdict"] == "Passed"


def test_a_request_outlasts_an_operator_that_is_down(api, fleet, start_operator, cli):
    fleet.add("a", taints=[{"key": FAILED, "effect": "NoSchedule"}], unschedulable=True)
    api.patch(
        f"{NODES}/a", {"metadata": {"annotations": {"gpuburnin.io/retest-answer": "Started: long-ago"}}}
    )
    code, output, errors = cli.call("retest", "a", "--timeout", "300ms")
    assert (code, output) == (3, "")
    assert "the operator has not answered in 300ms" in errors

    start_operator()
    answer = eventually(lambda: api.node("a")["metadata"]["annotations"].get("gpuburnin.io/retest-answer"))
    assert answer.startswith("Refused: there is no record")
    assert cli.json("release", "a", "--reason", "by hand")["released"][0]["notes"] == ["it is still cordoned"]
    assert api.quarantined() == {}
