"""`burnin run --report`."""

import csv
import json
from xml.etree import ElementTree

from support.api import SDC, campaign_manifest, hpl, on_cpus


def test_a_real_drill_makes_the_report_of_a_cluster(burnin):
    campaign = campaign_manifest(
        nodes=on_cpus("a"), tests=[SDC, hpl(2)], drill={"node": "a", "fault": "bitflip"}
    )
    outcome = burnin.outcome(
        campaign, *(f"--report=report.{extension}" for extension in ("json", "html", "xml"))
    )
    report = json.loads((burnin.folder / "report.json").read_text())
    [node] = report["nodes"]
    assert (report["verdict"], node["node"], node["reason"], node["drill"]) == (
        "Failed",
        outcome["node"],
        "DataCorruption",
        True,
    )
    assert "test hpl on 2 nodes is left out: it needs a cluster" in report["notes"]
    [replay, *_] = node["results"][0]["replay"]
    assert replay == outcome["tests"][0]["findings"][0]["details"]["replay"]
    assert replay in (burnin.folder / "report.html").read_text()
    assert ElementTree.parse(burnin.folder / "report.xml").getroot().get("failures") == "1"


def test_a_spreadsheet_gets_no_formula(burnin):
    burnin.has_gpus("81920")
    serial = '=HYPERLINK("x"),\n'
    burnin.has_scripted_worker(
        {"document": {"devices": [{"name": "gpu0", "uuid": "GPU-0", "serial": serial}]}}
    )
    assert burnin.outcome(campaign_manifest(), "--report", "nodes.csv")["verdict"] == "Passed"
    [row] = csv.DictReader((burnin.folder / "nodes.csv").open(newline=""))
    assert (row["verdict"], row["serials"]) == ("Passed", "'" + serial.replace("\n", "\\x0a"))


def test_a_report_that_could_not_be_written_is_refused_before_the_tests(burnin):
    burnin.has_scripted_worker()
    campaign = campaign_manifest(nodes=on_cpus("a"))
    assert "cannot write absent/a.html: No such file" in burnin.refusal(campaign, "--report", "absent/a.html")
    assert "'a.txt' ends in none of" in burnin.refusal(campaign, "--report", "a.txt")
