"""`burnin run` on many machines, and `burnin report DIR`, `explain` and `compare` on what it saved."""

import csv
import io
import json
import shutil

import pytest
from cli.campaigns import flag, on_cpus
from cli.tools import install

from support.api import SDC, campaign_manifest
from support.burnin import Cli
from support.hall import AWKWARD, HPL, identity, inventory

HEALTH = {"name": "health", "health": {}}
TESTS = [HEALTH, SDC, HPL | {"iterations": 3}]


class Partition:
    """Machines that run one after another, and save their output in one folder."""

    def __init__(self, burnin):
        self.burnin = burnin
        self.folder = burnin.folder / "results"
        self.folder.mkdir()
        self.cli = Cli("", burnin.folder)

    def run(self, node, speed=360_000, answer="1", gpus=8, file=None, campaign=None, seed="7", **parts):
        devices = {"devices": [identity(node, index) for index in range(gpus)]}
        documents = [
            {"inventory": inventory(gpus=gpus, **parts)},
            {"fingerprints": {"key": "k" + seed, "byStep": [[4, answer * 16]]}},
            {"measurements": {"gflopsPerNode": speed}, "parameters": {"n": "264192"}},
        ]
        self.burnin.has_gpus(*["81920"] * gpus)
        self.burnin.has_scripted_worker(*({"document": devices | each} for each in documents))
        (self.burnin.folder / "calls").unlink(missing_ok=True)
        outcome = self.burnin.outcome(
            campaign or campaign_manifest(tests=TESTS), "--node", node, "--seed", seed
        )
        (self.folder / (file or f"{node}.json")).write_text(json.dumps(outcome))
        return outcome

    def healthy(self, *nodes):
        for number, node in enumerate(nodes):
            self.run(node, speed=360_000 + 500 * number)

    def report(self, *flags, code=0):
        return self.cli.json("report", self.folder, *flags, code=code)


@pytest.fixture
def partition(burnin):
    return Partition(burnin)


def reasons(report):
    return {node["node"]: node["reason"] for node in report["nodes"] if node["verdict"] != "Passed"}


def test_nodes_that_pass_alone_are_held_against_each_other(partition):
    partition.healthy(*(f"n{number}" for number in range(1, 7)))
    alone = [
        partition.run("slow", speed=300_000),
        partition.run("wrong", answer="2"),
        partition.run("small", memory=1763),
        partition.run("seven", gpus=7),
        partition.run("odd", vbios="96.00.30"),
    ]
    assert {outcome["verdict"] for outcome in alone} == {"Passed"}

    report = partition.report(code=1)
    assert reasons(report) == {
        "slow": "Slow",
        "wrong": "DataCorruption",
        "small": "MissingHardware",
        "seven": "MissingHardware",
    }
    nodes = {node["node"]: node for node in report["nodes"]}
    assert (nodes["n1"]["message"], nodes["n1"]["results"][0]["findings"]) == ("every test passed", [])
    assert "odd has VBIOS 96.00.30 on gpu3; 9 peers have 96.00.74" in [
        each["message"] for each in report["inventory"]["exceptions"]
    ]
    # The command replays the very run that was outvoted.
    [replay] = nodes["wrong"]["results"][0]["replay"]
    assert f"--seed {flag(partition.burnin.calls()[1], '--seed')}" in replay

    said = partition.cli.text("explain", "slow", "--campaign", "results", code=1)
    assert "gflopsPerNode was 300000 GFLOPS.\n      That is 16.7% below 360" in said
    assert "To pass, it must be at most 8% below peers." in said
    assert "burnin retest" not in said


def test_two_that_disagree_blame_neither_and_one_slow_run_proves_nothing(partition):
    partition.run("a")
    partition.run("b", answer="2")
    assert reasons(partition.report(code=3)) == {"a": "NoMajority", "b": "NoMajority"}

    once = campaign_manifest(tests=[HEALTH, SDC, HPL])
    for node in "abcd":
        partition.run(node, speed=300_000 if node == "d" else 360_000, campaign=once)
    assert reasons(partition.report(code=3)) == {"d": "SlowUnconfirmed"}


def test_one_faster_node_makes_no_other_slow(partition):
    partition.healthy("a", "b", "c")
    partition.run("d", speed=382_000)

    [jobs] = partition.report()["hpl"]
    assert (jobs["total"], jobs["slow"], jobs["suspects"]) == (12, 0, [])


def test_jobs_are_not_slow_where_the_campaign_has_no_limit(partition):
    unjudged = campaign_manifest(tests=[HEALTH, SDC, HPL | {"iterations": 3, "limits": []}])
    for node in "abcd":
        partition.run(node, speed=300_000 if node == "d" else 360_000, campaign=unjudged)

    assert [(jobs["slow"], jobs["suspects"]) for jobs in partition.report()["hpl"]] == [(0, [])]


def test_a_damaged_foreign_or_repeated_file_is_named_and_never_counted(partition):
    partition.healthy("a", "b", "c")
    folder = partition.folder
    shutil.copy(folder / "a.json", folder / "a2.json")
    (folder / "notes.txt").write_text("rack 7")
    partition.cli.text("report", folder, "-f", folder / "report.json")
    report = partition.report()
    assert report["summary"]["total"] == 3
    assert report["notes"] == [
        "ignored, because not written by 'burnin run -o json': notes.txt, report.json",
        "a2.json is not counted: it repeats a, of which a.json counts",
    ]

    whole = json.loads((folder / "b.json").read_text())
    status = whole["saved"]["status"]
    for text, cause in [
        ("", "it is empty"),
        (json.dumps(whole)[:900], "it is cut off"),
        ("[" * 100_000 + "]" * 100_000, "100 levels deep"),
        (" " * (33 << 20), "limit of 32 MiB"),
        (json.dumps(whole | {"verdict": "Failed"}), "its two verdicts differ"),
        (json.dumps(whole | {"node": "d; reboot"}), "is not a machine name"),
        (json.dumps(whole | {"saved": None}), "another version of burnin"),
        (
            json.dumps(whole | {"saved": whole["saved"] | {"status": status | {"nextStep": 1}}}),
            "its runs are not",
        ),
    ]:
        (folder / "d.json").write_text(text)
        report = partition.report(code=3)
        assert report["message"] == "3 of 3 nodes passed; others may be missing"
        assert report["notes"][0].startswith("d.json is damaged")
        assert cause in report["notes"][0]

    partition.run("d", campaign=campaign_manifest(tests=[HEALTH]))
    partition.run("e", campaign=campaign_manifest("other", tests=TESTS))
    report = partition.report("--nodes", "a,b,d,e,f", code=3)
    assert {node["node"]: node["message"] for node in report["nodes"] if node["verdict"] == "Untested"} == {
        "d": "d.json is not counted: it is of other tests, limits or variables than most",
        "e": "e.json is not counted: it is of campaign other",
        "f": "the folder has no run of it that can be used",
    }


def test_a_clean_rerun_does_not_hide_a_failure(partition):
    burnin = partition.burnin
    burnin.has_gpus(*["81920"] * 8)
    burnin.has_scripted_worker({"document": {"verdict": "Failed", "reason": "DataCorruption"}})
    failed = burnin.outcome(campaign_manifest(tests=TESTS), "--node", "a", "--seed", "8")
    (partition.folder / "z.json").write_text(json.dumps(failed))
    partition.healthy("a", "b")

    report = partition.report(code=1)
    assert reasons(report) == {"a": "DataCorruption"}
    assert "the runs have 2 seeds" in report["notes"][1]


def with_floor(gflops, **spec):
    limits = [{"measurement": "gflopsPerNode", "min": gflops}]
    return campaign_manifest(tests=[HEALTH, SDC, HPL | {"iterations": 3, "limits": limits}], **spec)


def test_a_limit_that_most_nodes_break_blames_none_unless_the_manifest_says_so(partition):
    for node in "abc":
        partition.run(node, campaign=with_floor(900_000))
    report = partition.report(code=3)
    assert reasons(report) == dict.fromkeys("abc", "TestSuspect")
    [note] = report["notes"]
    assert note.startswith("most like nodes failed test hpl with")
    (partition.burnin.folder / "mended.json").write_text(json.dumps(with_floor(300_000)))
    assert reasons(partition.report("--limits", "mended.json")) == {}
    assert partition.report("--nodes", "a,b", code=1)["summary"]["failed"] == 2

    for node in "abc":
        partition.run(node, campaign=with_floor(900_000, onSuspectTest="Continue"))
    assert partition.report(code=1)["summary"]["failed"] == 3


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"speed": 300_000}, "Slow"),
        ({"answer": "2"}, "DataCorruption"),
        ({"memory": 1763}, "MissingHardware"),
    ],
)
def test_a_clean_rerun_does_not_hide_what_only_peers_reveal(partition, fault, reason):
    partition.healthy(*"abcd")
    first = partition.run("e", **fault)
    first["saved"]["startTime"] = "2020-01-01T00:00:00Z"
    (partition.folder / "e.json").write_text(json.dumps(first))
    partition.run("e", file="e-again.json")

    report = partition.report(code=1)
    assert reasons(report) == {"e": reason}
    assert report["notes"] == ["e-again.json is not counted: it repeats e, of which e.json counts"]


def test_a_failure_that_is_not_counted_is_named_and_keeps_the_sign_off_open(partition):
    partition.healthy("a", "b")
    failed = partition.run("a", campaign=with_floor(900_000), file="x.json")
    (partition.folder / "x.json").unlink()
    unseeded = {key: value for key, value in failed.items() if key != "seed"}
    text = json.dumps(failed, indent=2)
    for name, content, words in [
        ("a.out", text[:-20], "it is cut off, or is not JSON; it records a failure"),
        ("a.out", text[:40], "a.out is damaged"),
        ("a.log", "note: starting\n" + text, "it records a failure"),
        ("x.json", text.replace('"severity": "Fail"', '"severity": 7'), "x.json is damaged"),
        ("x.json", json.dumps(unseeded), "it has no seed; it records a failure"),
        ("x.json", text, f"than most; it is a failure of a ({failed['reason']})"),
    ]:
        (partition.folder / name).write_text(content)
        [note] = partition.report(code=3)["notes"]
        assert words in note
        (partition.folder / name).unlink()


def test_a_pass_with_too_few_runs_is_damaged(partition):
    partition.healthy("a", "b")
    outcome = partition.run("c")
    runs = outcome["saved"]["status"]["runs"]
    for last, passes in [([runs[2] | {"passes": 2}], 2), ([], 0)]:
        outcome["saved"]["status"]["runs"] = runs[:2] + last
        (partition.folder / "c.json").write_text(json.dumps(outcome))
        assert f"test hpl has passed only {passes} of its 3 runs" in partition.report(code=3)["notes"][0]


def test_laps_and_tests_with_nothing_to_do_make_no_run_damaged(partition):
    burnin = partition.burnin
    no_adapter = {"verdict": "Inconclusive", "reason": "NoAdapters", "message": "it has no RDMA adapter"}
    burnin.has_scripted_worker({"document": no_adapter}, {})
    idle = [{"name": "rdma", "rdma": {}, "iterations": 2}, {"name": "nccl", "nccl": {}}]
    ladder = HPL | {"iterations": 2, "groups": {"pattern": "Ladder"}}
    outcome = burnin.outcome(on_cpus(tests=[*idle, ladder, SDC], repeat={"count": 2}), "--node", "a")
    (partition.folder / "a.json").write_text(json.dumps(outcome))

    assert partition.report()["summary"]["passed"] == 1


def test_a_run_with_other_variables_is_no_peer_but_a_secret_may_differ(partition):
    for node, threads in zip("abc", "884", strict=True):
        env = [{"name": "OMP_NUM_THREADS", "value": threads}, {"name": "API_TOKEN", "value": node * 12}]
        partition.run(node, campaign=campaign_manifest(tests=TESTS, pod={"env": env}))

    assert reasons(partition.report(code=3)) == {"c": "NoResult"}


def test_nodes_that_are_not_listed_are_named_and_left_out(partition):
    partition.healthy(*"abc")

    report = partition.report("--nodes", "a,b")
    assert [node["node"] for node in report["nodes"]] == ["a", "b"]
    assert report["notes"] == ["c.json is not counted: c is not in --nodes"]


def test_compare_does_not_pass_a_node_that_is_gone_or_a_new_one_that_fails(partition):
    partition.healthy(*"abcd")
    partition.cli.text("report", "results", "-f", "before.json")
    partition.run("new")
    partition.cli.text("compare", "before.json", "results")
    (partition.folder / "d.json").unlink()
    partition.cli.text("compare", "before.json", "results", code=3)
    partition.run("new", answer="2")
    partition.cli.text("compare", "before.json", "results", code=1)


def test_a_machine_that_could_not_be_tested_is_accounted_for(partition):
    partition.healthy("a", "b")
    partition.burnin.has_gpus()
    outcome = partition.burnin.outcome(campaign_manifest(tests=TESTS), "--node", "c", "--seed", "7")
    (partition.folder / "c.json").write_text(json.dumps(outcome))

    report = partition.report(code=3)
    assert (reasons(report), report["inventory"]["unknown"]) == ({"c": outcome["reason"]}, ["c"])


def test_what_is_no_folder_of_runs_is_refused(partition):
    cli = partition.cli
    assert "results has no output of 'burnin run -o json'" in cli.refusal("report", "results")
    assert "there is no folder absent/" in cli.refusal("report", "absent/")
    partition.healthy("a")
    assert "results is a folder, which is reported alone" in cli.refusal("report", "results", "hall")
    assert "--nodes is for a folder" in cli.refusal("report", "hall", "--nodes", "a")
    assert "burn has no result of node 'b'" in cli.refusal("explain", "b", "--campaign", "results")


def test_compare_names_what_changed_between_a_saved_report_and_a_folder(partition):
    cli = partition.cli
    partition.healthy(*"abcde")
    cli.text("report", "results", "-f", "before.json")
    assert cli.text("compare", "before.json", "results").startswith("0 of 5 nodes changed")

    partition.run("a", speed=288_000, vbios=AWKWARD)
    (partition.folder / "e.json").unlink()
    changed = cli.json("compare", "before.json", "results", code=1)["changed"]
    assert {
        node["node"]: [(each["what"], each["before"], each["after"]) for each in node["changes"]]
        for node in changed
    } == {
        "a": [
            ("verdict", "Passed", "Failed (Slow)"),
            ("gflopsPerNode of hpl", "360000 GFLOPS", "288000 GFLOPS"),
            ("gpu3 VBIOS", "96.00.74", AWKWARD),
        ],
        "e": [("verdict", "Passed", "absent")],
    }
    table = cli.text("compare", "before.json", "results", code=1)
    assert "-20.0%" in table
    assert "\x1b" not in table
    assert "not the output of 'burnin report -o json'" in cli.refusal("compare", "results/a.json", "results")
    assert "cannot read gone.json" in cli.refusal("compare", "gone.json", "results")


def test_compare_says_when_a_figure_comes_from_other_settings(partition):
    cli = partition.cli
    partition.run("a")
    cli.text("report", "results", "-f", "before.json")
    partition.run("a", speed=400_000, campaign=with_floor(1))
    assert "other settings" not in cli.text("compare", "before.json", "results")

    smaller = campaign_manifest(tests=[HEALTH, SDC, HPL | {"hpl": {"problemSize": 10_000}, "iterations": 3}])
    partition.run("a", speed=200_000, campaign=smaller)
    assert "gflopsPerNode of hpl, with other settings" in cli.text("compare", "before.json", "results")
    [node] = cli.json("compare", "before.json", "results")["changed"]
    assert [each["otherSettings"] for each in node["changes"]] == [True]


def test_a_saved_run_holds_no_secret_of_the_manifest(burnin):
    token = "hunter2-hunter2"
    burnin.has_scripted_worker({"document": {"log": f"as {token}"}})
    custom = {
        "name": "own",
        "custom": {"image": "own", "command": ["check", f"--login={token}"], "pass": ["ok"]},
    }
    saved = burnin.outcome(on_cpus(tests=[custom], pod={"env": [{"name": "LOGIN", "value": token}]}))["saved"]

    assert token not in json.dumps(saved)
    assert saved["status"]["outputs"][0]["text"] == "as [hidden]"


def test_among_many_machines_a_drill_strikes_only_its_node(burnin):
    burnin.has_scripted_worker()
    for node in "ab":
        burnin.outcome(on_cpus(drill={"node": "b"}), "--node", node)

    assert ["--inject" in call["arguments"] for call in burnin.calls()] == [False, True]


def test_hpl_is_found_on_the_host_and_does_not_see_slurm(burnin):
    burnin.has_scripted_worker()
    install(burnin, "hpl.sh", "")
    burnin.env |= {"SLURM_LOCALID": "0", "PMIX_RANK": "0"}
    burnin.outcome(on_cpus(tests=[HPL]))

    [call] = burnin.calls()
    assert flag(call, "--script") == str(burnin.folder / "hpl.sh")
    assert call["env"]["OMPI_MCA_plm_rsh_agent"] == "/bin/false"
    assert not {"SLURM_LOCALID", "PMIX_RANK"} & set(call["env"])


def test_only_the_kinds_that_are_named_start_in_a_container(burnin):
    burnin.has_scripted_worker()
    install(burnin, "enter", 'export IMAGE="$1" JOB="$SLURM_JOB_ID" SLURM_PROCID=0; shift; exec "$@"')
    burnin.env["SLURM_JOB_ID"] = "12"
    assert "'hlp' is none of the kinds" in burnin.refusal(on_cpus(), "--container", "hlp=enter")
    assert "takes KINDS=COMMAND" in burnin.refusal(on_cpus(), "--container", "enter")
    outcome = burnin.outcome(on_cpus(tests=[SDC, HPL]), "--container", "hpl,nccl=enter 'an image'")

    sdc, hpl = (call["env"] for call in burnin.calls())
    assert outcome["verdict"] == "Passed"
    assert ("IMAGE" in sdc, hpl["IMAGE"], hpl["JOB"], "SLURM_PROCID" in hpl) == (
        False,
        "an image",
        "12",
        False,
    )


def test_a_run_shows_its_inventory_and_what_it_skipped(burnin):
    no_adapter = {"verdict": "Inconclusive", "reason": "NoAdapters", "message": "it has no RDMA adapter"}
    burnin.has_scripted_worker({"document": {"inventory": inventory()}}, {"document": no_adapter}, {})
    tests = [HEALTH, {"name": "rdma", "rdma": {}}, {"name": "host", "host": {}}]
    done = burnin.run(on_cpus(tests=tests), "--report", "node.csv")

    words = [line.split() for line in done.stdout.splitlines()]
    assert (done.returncode, ["memory", "2015", "GiB"] in words) == (0, True)
    assert "rdma Skipped it has no RDMA adapter" in map(" ".join, words)
    [row] = csv.DictReader(io.StringIO((burnin.folder / "node.csv").read_text()))
    assert row["skipped"] == "rdma: it has no RDMA adapter"
