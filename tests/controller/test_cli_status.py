"""`burnin status`, and how every command meets a cluster that it cannot use."""

import json
import os
import pty
import re

from support.api import CAMPAIGNS, NODES, RESULTS, campaign_manifest
from support.common import FAILED, NAMESPACE, eventually, free_port
from support.fleet import RUNNING
from support.hall import AWKWARD, RACK, SDC, Hall
from support.proxy import Proxy

COMMANDS = [
    ["status"],
    ["status", "--watch"],
    ["doctor"],
    ["report", "burn"],
    ["evidence", "a"],
    ["retest", "a"],
    ["release", "a", "--reason", "fixed"],
]


def on_a_terminal(cli, *arguments):
    master, slave = pty.openpty()
    process = cli.start(*arguments, stdout=slave)
    process.communicate()
    os.close(slave)
    with open(master, "rb", buffering=0) as terminal:
        return terminal.read(1 << 16).decode()


def test_status_follows_a_campaign_to_its_end(api, fleet, operator, cli):
    assert cli.text("status") == "There are no campaigns.\n"
    hall = Hall(api, fleet)
    hall.add("bad", "busy", "stuck", "good")
    hall.add("old", taints=[{"key": FAILED, "value": "Xid", "effect": "NoSchedule"}])
    hall.corrupt, hall.held = {"bad": AWKWARD}, {"stuck"}
    job = fleet.occupy("busy")
    api.start(tests=[SDC], nodes={"selector": {}, "exclude": ["old"]})
    watch = cli.start("status", "--watch", "--interval", "100ms", "-o", "json")
    eventually(lambda: len(api.quarantined()) == 2 and api.status()["summary"].get("passed") == 1)

    text = cli.text("status")
    assert re.match(r"burn  Running  \[#+\.+\] \d\d% after \d+ s, about \d+ s left\n", text)
    assert "4 nodes: 1 passed, 1 failed, 2 to go" in text
    assert re.search(r"running sdc +stuck\n +waiting: NodeBusy +busy +pod default/train-busy", text)
    assert re.search(r'bad +Failed +DataCorruption +yes .*\\x1b\[31m"red",\\x07 größer', text)
    assert re.search(r"OTHER FAILED NODES.*\nold +Xid +yes", text)
    assert "\x1b" not in text
    coloured = on_a_terminal(cli, "status")
    assert "\x1b[1;31mFailed" in coloured
    assert "\x1b[31m" not in coloured

    hall.held = set()
    api.delete(job, gracePeriodSeconds=0)
    output, errors = watch.communicate(timeout=90)
    assert (watch.returncode, errors) == (1, "")
    states = [json.loads(line)["campaigns"][0] for line in output.splitlines()]
    assert all(before != after for before, after in zip(states, states[1:], strict=False))
    assert (states[-1]["phase"], states[-1]["percent"], states[-1]["summary"]["passed"]) == ("Failed", 100, 3)
    assert [node["node"] for node in states[-1]["notPassed"]] == ["bad"]
    assert on_a_terminal(cli, "status", "burn", "--watch").startswith("\x1b[H\x1b[2J")


def test_time_left_counts_iterations_laps_caps_and_the_deadline(api, fleet, operator, cli):
    def minutes_left():
        return cli.json("status")["campaigns"][0]["secondsLeft"] / 60

    hall = Hall(api, fleet)
    hall.add(*"abcd")
    fleet.hang()
    api.start(tests=[SDC | {"iterations": 3}], repeat={"count": 2})
    eventually(lambda: len(api.running()) == 4)
    alone = minutes_left()
    assert 58 < alone < 70
    api.edit(concurrency={"maxNodes": 2})
    assert 1.9 < minutes_left() / alone < 2.1
    api.edit(concurrency={"perDomain": [{"topologyKey": RACK, "maxNodes": 1}]})
    assert 3.8 < minutes_left() / alone < 4.2
    api.edit(deadline="30m")
    assert 27 < minutes_left() <= 30
    api.edit(suspend=True)
    eventually(lambda: api.status()["phase"] == "Suspended")
    assert cli.json("status")["campaigns"][0]["secondsLeft"] is None


def test_time_left_is_the_same_once_passed_nodes_are_handed_over(api, fleet, operator, cli):
    fleet.add(*"abcd")
    fleet.on(d=RUNNING)
    api.start(tests=[SDC])
    eventually(lambda: [*api.verdicts().values()].count("Passed/AllTestsPassed") == 3 and api.running())
    for result in api.items(RESULTS):
        if result["spec"]["node"] != "d":
            api.patch(f"{RESULTS}/{result['metadata']['name']}/status", {"status": {"secondsUnderLoad": 600}})
    before = cli.json("status")["campaigns"][0]["secondsLeft"]
    api.must_kubectl("cordon", "a", "b")

    assert 0.9 < cli.json("status")["campaigns"][0]["secondsLeft"] / before < 1.1


def test_time_left_counts_the_work_that_a_plan_does(api, fleet, operator, cli):
    Hall(api, fleet).add(*"abcd")
    fleet.hang()
    own = {"name": "own", "timeout": "3h", "custom": {"image": "own", "command": ["true"], "pass": ["ok"]}}
    nvlink = {"name": "nvlink", "nccl": {}, "iterations": 20, "groups": {"sizes": [2], "over": "NVLink"}}
    api.start(tests=[SDC, own, nvlink])
    eventually(lambda: len(api.running()) == 4)
    (cli.folder / "burn.json").write_text(json.dumps(campaign_manifest(tests=[SDC, own, nvlink])))

    planned = cli.json("plan", "burn.json")["seconds"]
    assert planned > 3 * 3600
    assert planned - 120 < cli.json("status")["campaigns"][0]["secondsLeft"] <= planned


def test_a_watch_outlasts_an_outage(plane, api, cli, tmp_path):
    api.start()
    proxy = Proxy(plane.port)
    kubeconfig = plane.write_kubeconfig(tmp_path / "proxied", plane.admin, server=proxy.server)
    watch = cli.start("status", "--watch", "--interval", "100ms", "--kubeconfig", kubeconfig)
    assert watch.stdout.readline().startswith("burn  Pending for")
    proxy.refusing = True
    proxy.cut()
    assert "still trying" in watch.stderr.readline()
    proxy.refusing = False
    ended = {"phase": "Passed", "startTime": "2026-01-01T00:00:00Z", "completionTime": "2026-01-01T02:30:00Z"}
    api.patch(f"{CAMPAIGNS}/burn/status", {"status": ended})
    output, _ = watch.communicate(timeout=60)
    proxy.close()
    assert watch.returncode == 0
    assert "burn  Passed after 2.5 h" in output


def test_a_cluster_that_cannot_be_used_gets_one_line(plane, api, fleet, cli, tmp_path):
    fleet.add("a")
    nobody = api.create(f"/api/v1/namespaces/{NAMESPACE}/serviceaccounts/default/token", {"spec": {}})
    closed = f"https://127.0.0.1:{free_port()}"
    causes = {
        "refused": plane.write_kubeconfig(tmp_path / "closed", plane.admin, server=closed),
        "is forbidden: User": plane.write_kubeconfig(
            tmp_path / "nobody", {"token": nobody["status"]["token"]}
        ),
        "credentials were not accepted": plane.write_kubeconfig(tmp_path / "expired", {"token": "expired"}),
        "absent": tmp_path / "absent",
    }
    for command in COMMANDS:
        for cause, kubeconfig in causes.items():
            assert cause in cli.refusal(*command, "--kubeconfig", kubeconfig)
        assert "elsewhere" in cli.refusal("--context", "elsewhere", *command)

    for name in ("b", "../a", "a?x=\n"):
        assert "there is no campaign" in cli.refusal("status", name)
        assert ("no folder" if "/" in name else "no campaign") in cli.refusal("report", name)
        for command in (["evidence"], ["retest"], ["release", "--reason", "fixed"]):
            assert "there is no node" in cli.refusal(*command, name)
    assert "annotations" not in api.get(f"{NODES}/a")["metadata"]


def test_names_are_completed_from_the_cluster(api, fleet, cli):
    fleet.add("gpu-1", "gpu-2", "cpu-1")
    api.start("hall-b")
    assert cli.text("__complete", "retest", "cpu-1", "g").split() == ["gpu-1", "gpu-2", ":4"]
    assert cli.text("__complete", "retest", "gpu-1", "--campaign", "").split() == ["hall-b", ":4"]
    assert cli.text("__complete", "report", "-o", "html", "").split() == ["hall-b", ":4"]
    assert cli.call("__complete", "report", "--context=elsewhere", "") == (0, ":4\n", "")
