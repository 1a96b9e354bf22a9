import collections
import itertools
import json
import subprocess

import pytest
import yaml

from support.api import NODES, SDC, campaign_manifest, hpl
from support.common import FAILED, ROOT, free_port
from support.control_plane import ControlPlane

MINUTE = 60
# One SDC run: its duration, and the time to set it up.
SDC_SECONDS = 21
PRODUCT = "nvidia.com/gpu.product"


@pytest.fixture(autouse=True)
def _planning(burnin):
    burnin.command = "plan"


def plan(burnin, campaign, *flags, code=0):
    done = burnin.run(campaign, "-o", "json", *map(str, flags))
    assert done.returncode == code, done.stderr
    return json.loads(done.stdout)


def profile(name, **spec):
    return campaign_manifest(profile=name, tests=None, **spec)


def grouped(iterations=1, **groups):
    return [{"name": "hpl", "hpl": {}, "iterations": iterations, "groups": groups}]


def racks(most):
    return {"perDomain": [{"topologyKey": "rack", "maxNodes": most}]}


def jobs(planned):
    return [(entry["groupSize"], entry["jobs"]) for entry in planned["rounds"]]


def rack_of(name):
    """In an example fleet with --label rack=4."""
    return (int(name.removeprefix("node")) - 1) // 4


def node(name, gpus=8, product="H100", ready="True", **spec):
    devices = {"cpu": "64"} | ({"nvidia.com/gpu": str(gpus)} if gpus else {})
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": {PRODUCT: product}},
        "spec": spec,
        "status": {
            "capacity": devices,
            "allocatable": devices,
            "conditions": [{"type": "Ready", "status": ready}],
        },
    }


def saved(burnin, *nodes, encode=lambda nodes: json.dumps(nodes).encode()):
    (burnin.folder / "nodes").write_bytes(encode({"apiVersion": "v1", "kind": "List", "items": list(nodes)}))
    return "--nodes-file", "nodes"


def test_a_ladder_climbs_to_two_halves_and_the_whole(burnin):
    planned = plan(burnin, campaign_manifest(tests=grouped(pattern="Ladder")), "--nodes", 12)

    assert jobs(planned) == [(1, 12), (2, 6), (4, 3), (6, 2), (12, 1)]
    assert planned["seconds"] == sum(entry["secondsPerJob"] for entry in planned["rounds"])
    assert (planned["method"], planned["mostNodesAtOnce"], planned["notPassed"]) == ("simulation", 12, [])


def test_a_node_left_over_is_joined_by_one_that_has_run(burnin):
    (entry,) = plan(burnin, campaign_manifest(tests=[hpl(2)]), "--nodes", 5)["rounds"]

    assert sorted(collections.Counter(itertools.chain(*entry["groups"])).values()) == [1, 1, 1, 1, 2]
    assert entry["seconds"] == 2 * entry["secondsPerJob"]


@pytest.mark.parametrize(("policy", "spanned"), [("Within", 1), ("Across", 4)])
def test_groups_are_placed_by_rack(burnin, policy, spanned):
    tests = grouped(2, sizes=[4], topology={"key": "rack", "policy": policy})
    (entry,) = plan(burnin, campaign_manifest(tests=tests), "--nodes", 16, "--label", "rack=4")["rounds"]

    assert [len(set(map(rack_of, group))) for group in entry["groups"]] == [spanned] * 8


@pytest.mark.parametrize(
    ("concurrency", "at_once", "seconds"),
    [
        ({"maxNodes": "25%"}, 2, 4 * SDC_SECONDS),
        (racks(2), 4, 2 * SDC_SECONDS),
        ({"startInterval": "10s"}, 3, 70 + SDC_SECONDS),
    ],
)
def test_caps_stretch_the_time(burnin, concurrency, at_once, seconds):
    planned = plan(burnin, campaign_manifest(concurrency=concurrency), "--nodes", 8, "--label", "rack=4")

    assert (planned["mostNodesAtOnce"], planned["seconds"]) == (at_once, seconds)


def test_the_deadline_leaves_nodes_untested(burnin):
    campaign = campaign_manifest(concurrency={"maxNodes": 1}, deadline="30s")
    planned = plan(burnin, campaign, "--nodes", 3)

    assert (planned["seconds"], planned["rounds"][0]["seconds"], planned["missesDeadline"]) == (30, 30, True)
    assert [entry["reason"] for entry in planned["notPassed"]] == ["DeadlineExceeded"] * 2
    assert "deadline of 30s comes first" in burnin.run(campaign, "--method", "arithmetic").stdout


def test_limits_are_met_and_shown_at_their_sizes(burnin):
    limits = [
        {"measurement": "gflopsPerNode", "worseThanPeers": "7%"},
        {"measurement": "gflopsPerNode", "min": 1234564, "groupSize": 1},
        {"measurement": "seconds", "max": -3},
    ]
    campaign = campaign_manifest(tests=[hpl(1, 2) | {"limits": limits}])
    planned = plan(burnin, campaign, "--nodes", 8)

    assert (jobs(planned), planned["notPassed"]) == ([(1, 8), (2, 4)], [])
    assert [len(entry["limits"]) for entry in planned["rounds"]] == [4, 2], "HPL's own floor joins them"
    rows = [" ".join(line.split()) for line in burnin.run(campaign).stdout.splitlines()]
    assert "hpl gflopsPerNode at most 7% below peers node fails 1 to 2" in rows
    assert "hpl gflopsPerNode at least 1234564 GFLOPS node fails 1" in rows


@pytest.mark.parametrize("name", ["quick", "acceptance", "soak"])
def test_the_expanded_profile_can_be_pasted_in_its_place(burnin, name):
    head = yaml.safe_dump(campaign_manifest() | {"spec": {"nodes": {"names": ["a", "b"]}}})
    original = f"{head}  profile: {name}\n"
    lines = burnin.run(original).stdout.split("of the spec:\n")[1].split("\n\n")[0]
    before, after = plan(burnin, original), plan(burnin, head + lines)

    assert yaml.safe_load(lines) == before.pop("expandedProfile")
    assert after == before


def test_the_soak_profile_loads_a_node_for_72_hours_and_finishes_the_lap(burnin):
    planned = plan(burnin, profile("soak"), "--nodes", 64)

    assert planned["method"] == "arithmetic"
    assert 72 * 60 * MINUTE <= planned["seconds"] < 74 * 60 * MINUTE


@pytest.mark.parametrize(
    "spec",
    [
        {"tests": grouped(2, pattern="Ladder"), "repeat": {"count": 3}},
        {"tests": grouped(pattern="AllPairs"), "concurrency": {"maxNodes": 4}},
        {"tests": grouped(pattern="AllPairs", topology={"key": "rack", "policy": "Across"})},
        {"tests": grouped(3, sizes=[3, 5])},
        {"profile": "soak", "tests": None, "repeat": {"duration": "3h"}, "concurrency": racks(2)},
        {"profile": "acceptance", "tests": None, "concurrency": {"maxNodes": "50%"}},
    ],
)
def test_arithmetic_agrees_with_the_simulation(burnin, spec):
    flags = ["--nodes", 16, "--label", "rack=8", "--method"]
    whole = plan(burnin, campaign_manifest(**spec), *flags, "simulation")
    short = plan(burnin, campaign_manifest(**spec), *flags, "arithmetic")

    assert (whole["method"], short["method"]) == ("simulation", "arithmetic")
    assert (jobs(short), short["laps"]) == (jobs(whole), whole["laps"])
    # Arithmetic adds a round for leftovers that a simulation can overlap with the next step.
    assert short["seconds"] == pytest.approx(whole["seconds"], rel=0.15)


def test_a_large_job_is_planned_with_the_longer_timeout_that_it_gets(burnin):
    campaign = campaign_manifest(tests=[{"name": "hpl", "hpl": {}, "groups": {"sizes": [4096]}}])

    assert plan(burnin, campaign, "--nodes", 4096, "--method", "arithmetic")["seconds"] > 4500


def test_all_pairs_of_a_large_fleet_are_counted_and_not_played(burnin):
    campaign = campaign_manifest(tests=grouped(pattern="AllPairs"))

    assert jobs(plan(burnin, campaign, "--nodes", 5000)) == [(2, 5000 * 4999 // 2)]
    text = burnin.run(campaign, "--nodes", "5000").stdout
    assert "arithmetic" in text
    assert len(text) < 1500


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ({"tests": grouped(pattern="Ladder"), "concurrency": {"maxNodes": "50%"}}, "GroupTooLarge"),
        ({"concurrency": racks(2)}, "UnknownTopologyKey"),
        ({"nodes": {"selector": {"matchLabels": {"hall": "b"}}}}, "NoNodesSelected"),
    ],
)
def test_what_the_operator_would_refuse_is_named(burnin, spec, reason):
    flags = saved(burnin, *map(node, "abcd"))

    assert plan(burnin, campaign_manifest(**spec), *flags, code=3)["refusal"]["reason"] == reason
    assert f"Refused ({reason})" in burnin.run(campaign_manifest(**spec), *flags).stdout


@pytest.mark.parametrize("method", ["simulation", "arithmetic"])
def test_every_selected_node_is_accounted_for(burnin, method):
    fleet = [
        *map(node, "ab"),
        node("cordoned", unschedulable=True),
        node("quarantined", taints=[{"key": FAILED, "value": "Slow", "effect": "NoSchedule"}]),
        node("down", ready="False"),
        node("short", gpus=7),
        node("bare", gpus=0),
        node("alone", product="B200"),
    ]
    names = [entry["metadata"]["name"] for entry in fleet] + ["absent"]
    campaign = campaign_manifest(nodes={"names": names}, tests=[hpl(1, 2)])
    planned = plan(burnin, campaign, *saved(burnin, *fleet), "--method", method)

    assert {entry["node"]: f"{entry['verdict']}/{entry['reason']}" for entry in planned["notPassed"]} == {
        "absent": "Untested/NodeNotFound",
        "alone": "Inconclusive/NotEnoughNodes",
        "bare": "Inconclusive/NoDevices",
        "cordoned": "Untested/Cordoned",
        "down": "Untested/NodeNotReady",
        "quarantined": "Untested/Quarantined",
        "short": "Failed/MissingDevices",
    }
    assert [(entry["model"], len(entry["nodes"])) for entry in planned["models"]] == [
        ("H100", 7),
        ("B200", 1),
    ]


@pytest.mark.parametrize(
    "encode",
    [
        lambda nodes: json.dumps(nodes, indent=4).replace("\n", "\r\n").encode("utf-8-sig"),
        lambda nodes: json.dumps(nodes, indent=4).encode("utf-16"),
        lambda nodes: yaml.safe_dump(nodes).encode(),
    ],
    ids=["bom", "utf-16", "yaml"],
)
def test_nodes_as_people_save_them_give_the_clean_plan(burnin, encode):
    fleet = [node("a"), node("b", unschedulable=True)]
    clean = plan(burnin, campaign_manifest(), *saved(burnin, *fleet))

    assert plan(burnin, campaign_manifest(), *saved(burnin, *fleet, encode=encode)) == clean


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("", "it has no nodes"),
        ('{"items": [{"kind": "Pod"}]}', "it has a Pod"),
        ('{"items": [{"metadata"', "is not the output of"),
        ("NAME STATUS\nnode1 Ready\n", "is not the output of"),
    ],
)
def test_what_is_no_list_of_nodes_is_refused(burnin, text, error):
    (burnin.folder / "nodes").write_text(text)

    assert error in burnin.refusal(campaign_manifest(), "--nodes-file", "nodes")


@pytest.mark.parametrize(
    "flags",
    [["--nodes", "0"], ["--label", "rack"], ["--method", "guess"], ["--nodes", "2", "--context", "a"]],
)
def test_a_wrong_flag_is_named(burnin, flags):
    assert flags[0] in burnin.refusal(campaign_manifest(), *flags)


def requires(key, operator, *values):
    return {"key": key, "operator": operator} | ({"values": list(values)} if values else {})


GOOD = {path.name: path.read_text() for path in (ROOT / "examples").glob("*.yaml")} | {
    "names": campaign_manifest(nodes={"names": ["a", "b"]}, tests=[hpl(2)], suspend=True),
    "expressions": campaign_manifest(
        nodes={
            "selector": {
                "matchExpressions": [
                    requires("hall", "In", "a", "b"),
                    requires("hall", "NotIn", "a"),
                    requires("rack", "In", "r1", "r2"),
                    requires("spot", "DoesNotExist"),
                    requires("pool", "Exists"),
                ]
            },
            "exclude": ["node01"],
        },
        concurrency=racks(1),
        tests=[SDC, hpl(2)],
    ),
    "large groups": campaign_manifest(tests=[hpl(24)], concurrency={"maxNodes": "30%"} | racks(1)),
    "cliques of racks": campaign_manifest(
        tests=grouped(sizes=[18], topology={"key": "clique", "policy": "Within"}), concurrency=racks(3)
    ),
    "a ladder under caps": campaign_manifest(
        tests=grouped(pattern="Ladder"), concurrency={"maxNodes": 6} | racks(2)
    ),
}


@pytest.mark.parametrize("name", sorted(GOOD))
def test_with_no_flags_a_good_file_gets_an_example_fleet_that_passes(burnin, name):
    planned = plan(burnin, GOOD[name])

    assert (planned["fleet"]["source"], planned["notPassed"]) == ("example", [])
    assert planned["seconds"] > 0


def test_a_cluster_that_does_not_answer_is_an_error_only_if_it_was_asked_for(burnin):
    config = {
        "current-context": "a",
        "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
        "clusters": [{"name": "a", "cluster": {"server": f"https://127.0.0.1:{free_port()}"}}],
        "users": [{"name": "a", "user": {"token": "a"}}],
    }
    (burnin.folder / ".kube").mkdir()
    (burnin.folder / ".kube/config").write_text(json.dumps(config))
    error = "cannot list the nodes of the cluster at 127.0.0.1"

    assert error in burnin.refusal(campaign_manifest(), "--context", "a")
    assert error in plan(burnin, campaign_manifest())["notes"][0]


def test_the_nodes_of_a_real_api_server_are_planned_for(burnin, tmp_path_factory):
    plane = ControlPlane(tmp_path_factory.mktemp("plane"))
    try:
        plane.spawn(
            "etcd",
            f"--data-dir={plane.folder}/etcd",
            f"--listen-client-urls={plane.etcd}",
            f"--advertise-client-urls={plane.etcd}",
            f"--listen-peer-urls=http://127.0.0.1:{free_port()}",
        )
        plane.start_api_server()
        for entry in (node("a"), node("b"), node("c", unschedulable=True)):
            plane.api.create(NODES, entry)
        burnin.env["KUBECONFIG"] = str(plane.api.kubeconfig)
        live = plan(burnin, campaign_manifest(tests=[hpl(2)]))
        piped = subprocess.run(
            [burnin.program, "plan", burnin.folder / "campaign.yaml", "--nodes-file", "-", "-o", "json"],
            input=plane.api.must_kubectl("get", "nodes", "-o", "json"),
            capture_output=True,
            text=True,
        )
        elsewhere = plan(burnin, campaign_manifest(nodes={"selector": {"matchLabels": {"hall": "b"}}}))
    finally:
        plane.stop()

    assert (live["fleet"]["source"], live["rounds"][0]["groups"]) == ("cluster", [["a", "b"]])
    assert json.loads(piped.stdout) | {"fleet": live["fleet"]} == live
    assert elsewhere["fleet"]["source"] == "example"
    assert "NoNodesSelected" in elsewhere["notes"][0]
