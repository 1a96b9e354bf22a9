"""An engineer's day with `burnin`: a sign-off that stays true, and the commands around it."""

import contextlib
import json
import re
import subprocess
from xml.etree import ElementTree

from controller.test_cli_report import TOKEN, archive_of, node_in, rows_of, verdicts

from support.api import CAMPAIGNS, SCHEDULES, schedule_manifest
from support.common import PENDING, eventually
from support.hall import AWKWARD, HPL, SDC, Hall
from support.log_server import LogServer
from support.saboteur import Saboteur

HEALTH = {"name": "health", "health": {}}
RDMA = {"name": "rdma", "rdma": {}}
IN_PAIRS = HPL | {"groups": {"sizes": [1, 2]}}
NCCL = {"name": "nccl", "nccl": {}, "groups": {"sizes": [2]}}
NVLINK = {"name": "nvlink", "nccl": {"rails": False}, "groups": {"pattern": "Ladder", "over": "NVLink"}}


def hall_of(api, fleet, names):
    hall = Hall(api, fleet)
    hall.add(*names)
    return hall


def test_every_format_has_the_norm_once_the_exceptions_and_what_was_skipped(api, fleet, operator, cli):
    hall = hall_of(api, fleet, "abcde")
    hall.parts = {"d": {"vbios": "96.00.30"}, "e": {"memory": 1763}}
    api.start(tests=[HEALTH, RDMA, NCCL, NVLINK])
    api.finish()
    odd = "d has VBIOS 96.00.30 on gpu3; 4 peers have 96.00.74"
    small = "e has 1763 GiB of memory; 4 peers have 2015 GiB"

    report = cli.json("report", "burn", code=1)
    assert [each["message"] for each in report["inventory"]["exceptions"]] == [odd, small]
    [machines] = report["inventory"]["types"]
    assert {"attribute": "node.memory", "value": "2015 GiB", "nodeCount": 4} in machines["usual"]
    assert sorted(variant["nodes"] for variant in machines["variants"]) == [["a", "b", "c"], ["d"], ["e"]]
    assert {each["test"]: each["message"] for each in report["skipped"]} == {
        "rdma": "no adapter was found",
        "nvlink": "the node shares no NVLink domain with another",
    }
    assert report["transports"] == [
        {"test": "nccl", "transport": "InfiniBand", "adapters": "mlx5_0", "nodes": list("abcd")}
    ]
    for output in ("table", "csv", "junit", "html"):
        text = cli.text("report", "burn", "-o", output, code=1)
        assert text.count("6.8.0-52") == 1, output
        assert all(words in text for words in (odd, small, "no adapter was found", "InfiniBand", "mlx5_0"))

    files = archive_of(cli, "e")
    assert small in files["summary.txt"]
    assert "96.00.74" in files["evidence.html"]
    [memory] = [row for row in rows_of(files["inventory.csv"]) if row["attribute"] == "memory"]
    assert (memory["value"], memory["usual"]) == ("1763 GiB", "2015 GiB")


def test_a_skipped_test_is_not_missing_after_a_repair(api, fleet, operator, cli):
    hall = hall_of(api, fleet, "ab")
    hall.lost = {"b"}
    api.start(tests=[RDMA, NVLINK, SDC])
    api.finish()
    hall.lost = set()
    cli.text("retest", "b", "--wait")

    assert cli.json("report", "burn")["verdict"] == "Passed"


def test_the_gpu_behind_a_wrong_answer_of_hpl_is_found_replaced_and_signed_off(api, fleet, operator, cli):
    hall = hall_of(api, fleet, "abc")
    hall.wrong_in_hpl, hall.corrupt = {"b"}, {"b": "row 5 is wrong"}
    api.start(tests=[HPL])
    api.finish()
    api.start("find", nodes={"names": ["b"], "include": ["Quarantined"]}, tests=[SDC])
    api.finish("find")

    hall.wrong_in_hpl, hall.corrupt = set(), {}
    assert "NeedsReplacement" in cli.text("retest", "b", "--campaign", "burn", "--wait", code=3)
    assert cli.json("report", "burn", code=1)["verdict"] == "Failed"
    hall.swapped = {"b": [3]}
    cli.text("retest", "b", "--campaign", "burn", "--wait")
    assert cli.json("report", "burn")["verdict"] == "Passed"


def test_later_trouble_is_shown_apart_and_a_quarantine_keeps_the_sign_off_from_being_clean(
    api, fleet, operator, cli
):
    hall = hall_of(api, fleet, "abc")
    api.start("hall", tests=[HPL])
    api.finish("hall")
    signed = cli.json("report", "hall")
    hall.lost = {"c"}
    api.start("later", tests=[SDC])
    api.finish("later")
    cli.text("retest", "c", "--wait", code=1)
    cli.text("retest", "c", "--campaign", "hall", "--wait", code=1)

    report = cli.json("report", "hall", code=3)
    assert report["message"] == "3 of 3 nodes passed; c passed, but is quarantined now"
    node = node_in(report, "c")
    assert (node["results"], node["quarantinedFor"]) == (node_in(signed, "c")["results"], "GpuLost")
    assert [each["campaign"][:6] for each in node["laterFailures"]] == ["later", "retest", "retest"]
    assert re.search(r"Later failures.*\n.*\nc .* later +GpuLost", cli.text("report", "hall", code=3))
    assert ElementTree.fromstring(cli.text("report", "hall", "-o", "junit", code=3)).get("errors") == "1"

    hall.lost = set()
    cli.text("retest", "c", "--wait")
    assert [campaign["name"] for campaign in cli.json("report", "hall")["campaigns"]] == ["hall"]


def test_a_failed_retest_under_stricter_limits_is_later_trouble(api, fleet, operator, cli):
    hall_of(api, fleet, "a")
    api.start("hall", tests=[HPL | {"limits": [{"measurement": "gflopsPerNode", "min": 300_000}]}])
    api.finish("hall")
    cli.text("status", "hall", "--watch")
    api.start("hall-strict", tests=[HPL | {"limits": [{"measurement": "gflopsPerNode", "min": 900_000}]}])
    api.finish("hall-strict")
    cli.text("retest", "a", "--campaign", "hall-strict", "--wait", code=1)

    report = cli.json("report", "hall", code=3)
    assert (node_in(report, "a")["verdict"], len(report["campaigns"])) == ("Passed", 1)
    assert len(cli.json("report", "hall-strict", code=1)["campaigns"]) == 2
    code, _, errors = cli.call("status", "hall", "--watch")
    assert (code, "a passed, but is quarantined now" in errors) == (3, True)


def test_a_corrupting_node_that_passes_under_quarantine_is_no_clean_sign_off(api, fleet, operator, cli):
    hall = hall_of(api, fleet, "ab")
    hall.corrupt = {"b": "1 wrong product"}
    api.start("first", tests=[SDC])
    api.finish("first")
    hall.corrupt = {}
    api.start(tests=[HPL], nodes={"selector": {}, "include": ["Quarantined"]})
    api.finish()

    assert api.quarantined() == {"b": "DataCorruption"}
    node = node_in(cli.json("report", "burn", code=3), "b")
    assert (node["quarantinedFor"], node["laterFailures"]) == ("DataCorruption", [])


def test_partners_are_named_and_keep_their_signed_figures(api, fleet, operator, cli):
    hall = hall_of(api, fleet, "abc")
    hall.lost = {"c"}
    api.start(tests=[SDC, IN_PAIRS])
    api.finish()
    signed = cli.json("report", "burn", code=1)
    hall.lost = set()

    assert "other nodes that join it for the multi-node tests: a, b" in cli.text(
        "retest", "c", "--campaign", "burn", "--wait"
    )
    report = cli.json("report", "burn")
    assert [node_in(report, name) for name in "ab"] == [node_in(signed, name) for name in "ab"]
    retest = report["campaigns"][1]["name"]
    assert {run["groupSize"] for name in "ab" for run in api.results(retest)[name].get("runs", [])} == {2}


def test_a_retest_takes_a_mended_limit(api, fleet, operator, cli):
    hall_of(api, fleet, "a")
    api.start(tests=[HPL | {"limits": [{"measurement": "gflopsPerNode", "min": 900_000}]}, SDC])
    api.finish()
    assert "To pass, it must be at least 900000 GFLOPS." in cli.text("explain", "a", code=1)
    api.edit(tests=[HPL | {"limits": [{"measurement": "gflopsPerNode", "min": 300_000}]}, SDC])
    eventually(
        lambda: api.verdicts() == {"a": "Inconclusive/LimitMended"} and api.status().get("completionTime")
    )

    cli.text("retest", "a", "--campaign", "burn", "--wait")
    assert cli.json("report", "burn")["verdict"] == "Passed"


def test_status_names_the_holds_of_a_deleted_campaign_and_its_way_out_works(api, fleet, operator, cli):
    hall = hall_of(api, fleet, "abc")
    hall.held = {"b", "c"}
    api.start(tests=[SDC], nodes={"selector": {}, "holdUntilPassed": True})
    eventually(lambda: api.verdicts().get("a", "").startswith("Passed") and len(api.tainted(PENDING)) == 2)
    assert cli.json("status")["leftHolds"] == []
    api.delete(f"{CAMPAIGNS}/burn")
    eventually(lambda: not api.items(CAMPAIGNS))

    assert "campaign burn was deleted, and its pending taint is still on 2 nodes: b, c" in cli.text("status")
    [hold] = cli.json("status")["leftHolds"]
    api.must_kubectl(*hold["command"].split()[1:])
    assert (api.tainted(PENDING), cli.json("status")["leftHolds"]) == ({}, [])


def test_a_campaign_is_stopped_and_the_rest_is_run_again(api, fleet, operator, cli):
    hall = hall_of(api, fleet, "abc")
    hall.held, hall.lost = {"b"}, {"c"}
    api.start(tests=[SDC])
    eventually(lambda: api.verdicts().get("a", "").startswith("Passed") and api.quarantined())
    assert "burn has not ended" in cli.refusal("rerun", "burn")

    assert cli.text("stop", "burn").startswith("burn is stopped: Failed, with 1 of 3 nodes passed")
    before = api.verdicts()
    assert before == {"a": "Passed/AllTestsPassed", "b": "Untested/Stopped", "c": "Failed/GpuLost"}
    assert cli.json("stop", "burn")["stopped"] is False
    api.wait_until_clean()

    hall.held, hall.lost = set(), set()
    rerun = cli.json("rerun", "burn", "--not-passed")
    [retest] = rerun["retests"]
    assert (rerun["nodes"], retest["node"], api.finish(retest["campaign"])["phase"]) == (["b"], "c", "Passed")
    assert api.finish("burn-rerun")["phase"] == "Passed"
    assert api.verdicts() == before
    assert cli.json("report", "burn", "burn-rerun")["summary"]["passed"] == 3
    assert "campaign burn-rerun has no node left" in cli.refusal("rerun", "burn-rerun", "--not-passed")
    assert cli.json("rerun", "burn-rerun")["campaign"] == "burn-rerun-2"
    assert "there is no campaign 'burm'" in cli.refusal("stop", "burm")


def test_a_conflict_that_is_no_taken_name_is_told(plane, api, fleet, operator, cli, tmp_path):
    fleet.add("a")
    api.start()
    api.finish()
    # A proxy cannot pass on a client's certificate.
    api.must_kubectl("-n", "default", "create", "serviceaccount", "engineer")
    role = ("--clusterrole=cluster-admin", "--serviceaccount=default:engineer")
    api.must_kubectl("create", "clusterrolebinding", "engineer", *role)
    user = {"token": api.must_kubectl("-n", "default", "create", "token", "engineer").strip()}
    with contextlib.closing(Saboteur(plane)) as saboteur:
        faults = [409]
        saboteur.on_write = lambda: faults.pop() if faults else None
        through = plane.write_kubeconfig(tmp_path / "through", user, server=saboteur.server)

        assert "cannot create campaign burn-rerun" in cli.refusal("rerun", "burn", "--kubeconfig", through)
    assert len(api.items(CAMPAIGNS)) == 1


def test_a_node_that_is_too_few_for_a_group_is_run_again_with_partners(api, fleet, operator, cli):
    hall = hall_of(api, fleet, "ab")
    hall.add("c", unschedulable=True)
    api.start(tests=[IN_PAIRS])
    api.finish()

    rerun = cli.json("rerun", "burn", "--not-passed")
    [retest] = rerun["retests"]
    assert (rerun["campaign"], retest["node"], retest["partners"]) == ("", "c", ["a", "b"])
    api.finish(retest["campaign"])
    assert cli.json("report", "burn")["verdict"] == "Passed"


def test_a_stop_outlasts_an_operator_that_is_down(api, fleet, start_operator, cli):
    hall_of(api, fleet, "a")
    api.start(tests=[SDC])
    code, _, errors = cli.call("stop", "burn", "--timeout", "300ms")
    assert (code, "has not ended in 300ms" in errors) == (3, True)
    start_operator()
    api.finish()
    assert api.verdicts() == {"a": "Untested/Stopped"}


def test_explain_and_compare_set_a_node_beside_its_limit_its_peers_and_its_past(api, fleet, operator, cli):
    hall = hall_of(api, fleet, "abcd")
    api.start(tests=[HEALTH, HPL, NCCL])
    api.finish()
    assert "Its parts and versions are the usual ones of 4 like nodes." in cli.text("explain", "a")
    hall.slow, hall.parts = {"d"}, {"d": {"vbios": "96.00.30"}}
    cli.text("rerun", "burn")
    api.finish("burn-rerun")

    said = cli.text("explain", "d", code=1)
    assert said.startswith("d Failed (Slow): test hpl")
    assert re.search(r"That is [\d.]+% below \d+ GFLOPS, the median of 3 like nodes\.", said)
    assert "To pass, it must be at most 8% below peers." in said
    assert re.search(r"It is 20\.0% below its own \d+ GFLOPS", said)
    assert "\nd has VBIOS 96.00.30 on gpu3; 3 peers have 96.00.74.\n" in said
    figure = cli.json("explain", "d", code=1)["results"][0]["tests"][1]["figures"][-1]
    assert round(figure["value"] / figure["past"], 3) == 0.8
    assert cli.json("explain", "d", "--campaign", "burn", code=3)["quarantinedFor"] == "Slow"
    assert "there is no node 'z'" in cli.refusal("explain", "z")

    [changed] = cli.json("compare", "burn", "burn-rerun", code=1)["changed"]
    assert (changed["node"], [each["what"] for each in changed["changes"]]) == (
        "d",
        ["verdict", "gflopsPerNode of hpl", "gpu3 VBIOS"],
    )


def test_logs_show_a_past_test_and_follow_a_running_one(plane, api, fleet, operator, cli):
    hall = hall_of(api, fleet, "a")
    hall.held = {"a"}
    server = LogServer(plane, "a", f"sdc: step 1 as {TOKEN}\n{AWKWARD}\n")
    try:
        api.start(tests=[SDC, HPL], pod={"env": [{"name": "LOGIN", "value": TOKEN}]})
        eventually(api.running)
        [log] = cli.json("logs", "a")["logs"]
        assert (log["test"], log["running"], log["text"].split("\n")[0]) == (
            "sdc",
            True,
            "sdc: step 1 as [hidden]",
        )
        with cli.start("logs", "a", "-f", stderr=subprocess.STDOUT) as follower:
            assert follower.stdout.readline() == "==> sdc in campaign burn, running\n"
            hall.held = set()
            followed = follower.stdout.read()
        assert (follower.returncode, "\x1b" in followed, "==> hpl" in followed) == (0, False, True)
    finally:
        server.close()

    api.finish()
    assert cli.text("logs", "a", "--test", "hpl") == (
        "==> hpl in campaign burn, the end of its last run\nWC0 264192 1024 PASSED\n"
    )
    assert "has no test 'hlp'; it has sdc, hpl" in cli.refusal("logs", "a", "--test", "hlp")
    assert "there is no node 'z'" in cli.refusal("logs", "z")


def test_plan_doctor_and_report_take_a_schedule(api, fleet, operator, cli):
    hall = Hall(api, fleet)
    gated = {"taints": [{"key": PENDING, "effect": "NoSchedule"}]}
    hall.add("a", "b", **gated)
    manifest = schedule_manifest("gate", gate={"batchWindow": "1s"})
    (cli.folder / "gate.json").write_text(json.dumps(manifest))
    assert cli.call("plan", "gate.json")[0] == 0
    assert json.loads(cli.call("doctor", "gate.json", "-o", "json")[1])["checks"]

    api.create(SCHEDULES, manifest)
    eventually(lambda: not api.tainted(PENDING))
    hall.add("c", **gated)
    eventually(lambda: not api.tainted(PENDING) and cli.call("report", "gate")[0] == 0)
    report = cli.json("report", "schedule/gate")
    assert (list(verdicts(report)), len(report["campaigns"])) == (["a", "b", "c"], 2)

    hall.add("old")
    assert cli.json("report", "gate", code=3)["notes"] == [
        "schedule gate has kept no campaign of 1 node that it selects: old"
    ]
