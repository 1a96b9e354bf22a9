"""`burnin report` and `burnin evidence`, on campaigns that the operator has run."""

import csv
import io
import json
import re
import tarfile
from xml.etree import ElementTree

from support.api import CAMPAIGNS, NODES, RECORDS, RESULTS
from support.common import PENDING, eventually
from support.hall import AWKWARD, HPL, LADDER, PAIRS, RACK, REPLAY, SDC, Hall, identity

SHOWN = AWKWARD.replace("\x1b", "\\x1b").replace("\x07", "\\x07")
TOKEN = "hunter2-hunter2"
FROM_A_SECRET = "s3cr3t+value"
LOG = """logging in with {0}
+ export HF_TOKEN={1} NGC_KEY='{1}'
> Authorization: Bearer {1}
GET https://user:{1}@example.com/ with {2}
mlx5_0: row 5120 differs, at tokens_per_second=123456.7
"""


def verdicts(report):
    return {node["node"]: node["reason"] for node in report["nodes"]}


def node_in(report, name):
    return next(node for node in report["nodes"] if node["node"] == name)


def archive_of(cli, node, *flags):
    with tarfile.open(cli.folder / cli.json("evidence", node, *flags)["file"]) as archive:
        return {member.name.split("/")[1]: archive.extractfile(member).read().decode() for member in archive}


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_every_format_tells_the_same_and_keeps_text_as_text(api, fleet, operator, cli):
    hall = Hall(api, fleet)
    hall.add("n9", "n10", "n11", "n12")
    hall.add("off", rack="r2", unschedulable=True)
    hall.corrupt, hall.slow, hall.log = {"n10": AWKWARD}, {"n12"}, AWKWARD
    api.start(tests=[SDC, HPL])
    api.finish()

    files = [f"--file=report.{extension}" for extension in ("json", "csv", "xml", "html")]
    assert cli.text("report", "burn", *files, code=1) == "Failed: 2 of 5 nodes passed, 2 failed, 1 untested\n"
    report = json.loads((cli.folder / "report.json").read_text())
    assert {node["node"]: f"{node['verdict']}/{node['reason']}" for node in report["nodes"]} == api.verdicts()
    assert list(verdicts(report)) == ["n9", "n10", "n11", "n12", "off"]
    assert node_in(report, "n10")["results"][0]["findings"][0]["message"] == AWKWARD
    good = node_in(report, "n9")
    assert round(good["hoursUnderLoad"] * 3600) == api.results()["n9"]["secondsUnderLoad"]
    assert [bool(re.search("@sha256:[0-9a-f]{64}$", image)) for image in good["images"]] == [True, True]
    [speed] = [m for m in report["measurements"] if (m["test"], m["name"]) == ("hpl", "gflopsPerNode")]
    assert [outlier["node"] for outlier in speed["outliers"]] == ["n12"]
    assert speed["limits"][0]["worseThanPeersPercent"] == 8
    assert [(row["slow"], row["total"], row["suspects"]) for row in report["hpl"]] == [(4, 6, ["n12"])]

    rows = {row["node"]: row for row in rows_of(cli.text("report", "burn", "-o", "csv", code=1))}
    assert {name: row["reason"] for name, row in rows.items()} == verdicts(report)
    assert rows["n10"]["failedSerials"] == hall.serial("n10")
    assert float(rows["n12"]["gflopsPerNode (hpl)"]) == speed["min"]

    suite = ElementTree.parse(cli.folder / "report.xml").find("testsuite")
    assert [suite.get(name) for name in ("tests", "failures", "errors", "skipped")] == ["5", "2", "0", "1"]
    assert f"gpu3: {SHOWN}" in suite.find("testcase[@name='n10']/failure").text

    table = cli.text("report", "burn", code=1)
    assert re.search(rf"n10 +r1 +Failed +DataCorruption .*gpu3 at fault: {hall.serial('n10')}", table)
    assert SHOWN in table
    assert re.findall(r"(\w+) +at most \d+% below peers", table) == [
        "gflopsKnownFp64",
        "bandwidthMemory",
        "gflopsPerNode",
    ]

    cli.text("release", "n12", "--reason", AWKWARD)
    eventually(lambda: "quarantine" not in api.get(f"{RECORDS}/n12")["status"])
    released = node_in(cli.json("report", "burn", code=1), "n12")
    assert (released["verdict"], released["releases"][0]["reason"]) == ("Failed", AWKWARD)

    assert "no node has the label 'row'" in cli.refusal("report", "burn", "--rack-label", "row")
    assert "ends in none of" in cli.refusal("report", "burn", "-f", "report.pdf")
    assert "cannot write absent/a.csv" in cli.refusal("report", "burn", "-f", "absent/a.csv")


def test_a_sign_off_follows_repairs_by_node_and_serial(api, fleet, operator, cli):
    hall = Hall(api, fleet)
    hall.add(*"abcd")
    hall.corrupt = {"c": "1 wrong product"}
    api.start(tests=[SDC, LADDER], nodes={"selector": {}, "holdUntilPassed": True})
    api.finish()
    old = hall.serial("c")

    hall.corrupt = {}
    api.start("rerun", tests=[SDC], nodes={"names": ["c"], "include": ["Quarantined"]})
    assert api.finish("rerun")["phase"] == "Passed"
    assert verdicts(cli.json("report", "burn", "rerun", code=1))["c"] == "DataCorruption"

    hall.swapped = {"c": [3]}
    cli.text("retest", "c", "--wait")
    partly = node_in(cli.json("report", "burn", code=3), "c")
    assert partly["message"] == "since gpu3 was replaced, it has not passed hpl of campaign burn"

    cli.text("retest", "c", "--campaign", "burn", "--wait")
    assert (api.quarantined(), api.tainted(PENDING)) == ({}, {})
    report = cli.json("report", "burn")
    assert (report["verdict"], len(report["campaigns"])) == ("Passed", 3)
    assert node_in(report, "c")["notes"] == [
        "it was retested in pairs, where campaign burn ran groups of up to 3"
    ]
    gpus = {gpu["serial"]: gpu for gpu in node_in(report, "c")["gpus"]}
    assert (gpus[old]["present"], gpus[old]["failure"]) == (False, "DataCorruption")
    assert (len(gpus), gpus[hall.serial("c")]["present"]) == (9, True)
    assert verdicts(cli.json("report", "burn", "--no-retests", code=1))["c"] == "DataCorruption"


def test_a_gpu_that_gave_wrong_answers_is_not_cleared_in_another_node(api, fleet, operator, cli):
    hall = Hall(api, fleet)
    hall.add("a")
    hall.corrupt = {"a": "1 wrong product"}
    api.start(tests=[SDC])
    api.finish()
    api.delete(f"{NODES}/a")
    hall.gpu = lambda node, index: identity("a" if index == 3 else node, index)
    hall.add("known")
    api.start("moved", tests=[SDC])
    api.finish("moved")
    claim = cli.json("evidence", "known")
    assert (claim["reason"], claim["atFault"]) == ("KnownBadDevice", [hall.serial("a")])
    gpus = cli.json("report", "moved", code=1)["nodes"][0]["gpus"]
    assert [gpu["name"] for gpu in gpus if gpu["failure"]] == ["gpu3"]

    # Without the records, the operator does not know the GPU again.
    api.delete(NODES)
    api.delete(RECORDS)
    hall.add("b")
    api.start("spare", tests=[SDC])
    assert api.finish("spare")["phase"] == "Passed"
    assert verdicts(cli.json("report", "burn", "spare", code=1))["b"] == "HoldsFailedGpu"


def test_what_is_missing_or_unfinished_never_passes(api, fleet, operator, cli):
    hall = Hall(api, fleet)
    hall.add("a", "b")
    hall.held = {"b"}
    api.start(tests=[SDC])
    eventually(lambda: api.verdicts().get("a") == "Passed/AllTestsPassed")
    assert verdicts(cli.json("report", "burn", code=3)) == {"a": "AllTestsPassed", "b": "InProgress"}
    assert ElementTree.fromstring(cli.text("report", "burn", "-o", "junit", code=3)).get("errors") == "1"
    hall.held = set()
    api.finish()
    assert cli.json("report", "burn")["verdict"] == "Passed"

    hall.swapped = {"a": [3]}
    api.start("light", tests=[SDC | {"sdc": {"duration": "1m"}}], nodes={"names": ["a"]})
    api.finish("light")
    assert verdicts(cli.json("report", "burn", "light", code=3))["a"] == "TestsMissing"

    api.delete(f"{NODES}/b")
    hall.add("b")
    hall.swapped["b"] = range(8)
    api.start("other", tests=[HPL], nodes={"names": ["b"]})
    api.finish("other")
    assert node_in(cli.json("report", "burn", "other", code=3), "b")["message"].startswith(
        "it is another machine now"
    )

    api.delete(f"{RESULTS}?fieldSelector=spec.node=b")
    assert cli.json("report", "burn", code=3)["notes"] == ["campaign burn has lost 1 result"]


def test_a_fault_between_nodes_stands_until_they_pass_together(api, fleet, operator, cli):
    hall = Hall(api, fleet)
    hall.add(*"abc")
    hall.bad_link = {"a", "c"}
    api.start(tests=[PAIRS])
    [finding] = api.finish()["findings"]
    assert re.search(rf"a, c +Shared fault +{finding['reason']}", cli.text("status"))
    suite = ElementTree.fromstring(cli.text("report", "burn", "-o", "junit", code=1))
    assert suite.find(".//testcase[@classname='findings']/failure").get("type") == finding["reason"]

    hall.bad_link = set()
    api.start("recabled", tests=[PAIRS], nodes={"names": ["a", "c"]})
    api.finish("recabled")
    assert cli.json("report", "burn", "recabled")["findings"][0]["clearedBy"] == "recabled"


def test_a_fault_of_an_uplink_stands_until_a_pass_crosses_it(api, fleet, operator, cli):
    hall = Hall(api, fleet)
    hall.add(*"az", rack="r1")
    hall.add(*"bcdef", rack="r2")
    hall.cut_off = set("az")

    def campaign(name, nodes):
        tests = [HPL | {"groups": {"sizes": [2]}}]
        api.start(name, nodes={"names": list(nodes)}, tests=tests, failureDomains=[RACK])
        return api.finish(name)

    assert [finding["reason"] for finding in campaign("burn", "abcdef")["findings"]] == ["NodeOrUplink"]
    assert campaign("inside", "az")["phase"] == "Passed"
    report = cli.json("report", "burn", "inside", code=1)
    assert [finding["clearedBy"] for finding in report["findings"]] == [""]
    [note] = report["notes"]
    assert note.startswith("campaign inside does not clear NodeOrUplink")
    assert note.endswith(f"reach out of {RACK}=r1")

    # As a fault that no label places is stored.
    [stored] = api.items(f"{RESULTS}?fieldSelector=spec.campaign=burn,spec.node=a")
    path, [fault] = f"{RESULTS}/{stored['metadata']['name']}/status", stored["status"]["sharedFaults"]
    api.patch(path, {"status": {"sharedFaults": [fault | {"domain": ""}]}})
    assert cli.json("report", "burn", "inside", code=1)["notes"][0].endswith("all nodes must run again")
    api.patch(path, {"status": {"sharedFaults": [fault]}})

    hall.cut_off = set()
    campaign("across", "ab")
    assert cli.json("report", "burn", "inside", "across")["findings"][0]["clearedBy"] == "across"


def test_evidence_has_no_secret_and_outlives_its_campaign(api, fleet, operator, cli):
    hall = Hall(api, fleet)
    hall.add(*"abcd")
    api.patch(f"{NODES}/d/status", {"status": {"nodeInfo": {"kernelVersion": "6.8.0-52"}}})
    hall.corrupt, hall.log = (
        {"d": f"{AWKWARD} {TOKEN}"},
        LOG.format(TOKEN, FROM_A_SECRET, "nvapi-" + "x" * 40),
    )
    api.start(
        tests=[SDC],
        pod={"env": [{"name": "LOGIN", "value": TOKEN}, {"name": "NCCL_IB_HCA", "value": "mlx5_0"}]},
    )
    api.finish()
    assert TOKEN in api.results()["d"]["logExcerpt"]
    assert "node a has no failed or inconclusive result" in cli.refusal("evidence", "a")
    for output in ("table", "json", "csv", "junit", "html"):
        assert TOKEN not in cli.text("report", "burn", "-o", output, code=1)

    def check(files):
        assert not [name for name, text in files.items() if TOKEN in text or "\x1b" in text]
        assert files["log.txt"] == LOG.format(*["[hidden]"] * 3)
        assert files["replay.txt"] == REPLAY + "\n"
        assert re.search(rf"gpu3 \(at fault\) .* {hall.serial('d')}", files["summary.txt"])
        evidence = json.loads(files["evidence.json"])
        assert [gpu["serial"] for gpu in evidence["gpus"] if gpu["atFault"]] == [hall.serial("d")]
        assert evidence["versions"]["kernel (today)"] == "6.8.0-52"
        assert evidence["versions"]["sdc software"] == "driver 570.86, CUDA 12.9"
        grown = [row for row in rows_of(files["counters.csv"]) if row["grewBy"] != "0"]
        assert [(row["device"], row["counter"], row["grewBy"]) for row in grown] == [
            ("gpu3", "eccCorrected", "212")
        ]
        speeds = [row for row in rows_of(files["peers.csv"]) if row["measurement"] == "gflopsKnownFp64"]
        assert [(row["comparedWith"], row["medianOf"]) for row in speeds] == [("peers", "24")] * 8

    check(archive_of(cli, "d"))
    api.delete(f"{CAMPAIGNS}/burn")
    eventually(lambda: not api.items(CAMPAIGNS))
    kept = archive_of(cli, "d", "-f", "claim.tar.gz")
    check(kept)
    assert "the campaign has been deleted" in kept["summary.txt"]
