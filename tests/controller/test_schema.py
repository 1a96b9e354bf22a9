import json
import re

import pytest
import yaml

from support.api import CAMPAIGNS, SDC, campaign_manifest, condition, hpl
from support.common import ROOT

ALL = {"selector": {}}
CUSTOM = {"command": ["burn"], "pass": ["OK"]}
PEERS = {"measurement": "gflopsPerNode", "worseThanPeers": "5%"}
SPEED = {"name": "speed", "pattern": "([0-9]+) GB/s"}


def one_test(**fields):
    return {"tests": [{"name": "x"} | fields]}


MISTAKES = [
    ({"tests": []}, "spec.tests"),
    ({"tests": None}, "give profile or tests"),
    ({"tests": [{"name": "x"}]}, "each test needs its kind"),
    ({"tests": [SDC | {"health": {}}]}, "exactly one of health, host, sdc"),
    ({"tests": [{"name": "x", "health": {}, "groups": {"sizes": [2]}}]}, "spec.tests[0].groups"),
    ({"tests": [{"name": "x", "sdc": {"kernels": ["known-fp4"]}}]}, "spec.tests[0].sdc.kernels[0]"),
    ({"tests": [{"name": "x", "sdc": {"kernels": []}}]}, "spec.tests[0].sdc.kernels"),
    ({"tests": [{"name": "x", "sdc": {"load": "heavy"}}]}, "spec.tests[0].sdc.load"),
    ({"tests": [{"name": "x", "sdc": {"memoryPercent": 98}}]}, "spec.tests[0].sdc.memoryPercent"),
    ({"tests": [{"name": "x", "sdc": {"hangTimeout": "60"}}]}, "spec.tests[0].sdc.hangTimeout"),
    ({"tests": [{"name": "x", "hpl": None}]}, "such as hpl: {}"),
    ({"tests": [SDC | {"hpl": {}}]}, "spec.tests[0]"),
    ({"tests": [SDC, SDC]}, "a name of its own"),
    ({"tests": [SDC | {"name": "x; reboot"}]}, "spec.tests[0].name"),
    ({"tests": [{"name": "x", "sdc": {"duration": "10"}}]}, "spec.tests[0].sdc.duration"),
    ({"tests": [{"name": "x", "sdc": {"duration": "3d"}}]}, "such as 90s"),
    ({"tests": [{"name": "x", "sdc": {"duration": "0s"}}]}, "spec.tests[0].sdc.duration"),
    ({"tests": [{"name": "x", "sdc": {"durtion": "1m"}}]}, 'unknown field "spec.tests[0].sdc.durtion"'),
    ({"tests": [{"name": "x", "sdc": {}, "timeout": "5m"}]}, "spec.tests[0].timeout"),
    ({"tests": [SDC | {"groups": {"sizes": [2]}}]}, "spec.tests[0].groups"),
    ({"tests": [hpl(0)]}, "spec.tests[0].groups.sizes[0]"),
    ({"tests": [hpl(2, 2)]}, "spec.tests[0].groups.sizes"),
    ({"tests": [hpl(1, image="$(reboot)")]}, "spec.tests[0].hpl.image"),
    ({"tests": [hpl(4)], "concurrency": {"maxNodes": 2}}, "spec.concurrency.maxNodes"),
    ({"concurrency": {"maxNodes": 0}}, "spec.concurrency.maxNodes"),
    ({"concurrency": {"maxNodes": "150%"}}, "spec.concurrency.maxNodes"),
    ({"nodes": {}}, "exactly one of selector and names"),
    ({"nodes": ALL | {"names": ["a"]}}, "spec.nodes"),
    ({"nodes": ALL | {"resource": "gpu"}}, "spec.nodes.resource"),
    ({"nodes": ALL | {"resource": "none", "expectedDevices": 8}}, "spec.nodes.expectedDevices"),
    ({"nodes": {"selector": {"matchExpressions": [{"key": "a", "operator": "In"}]}}}, "[0].values"),
    ({"nodes": {"names": ["a"]}, "drill": {"node": "b"}}, "spec.drill.node"),
    ({"tests": [hpl(1)], "drill": {"node": "a"}}, "spec.drill"),
    ({"drill": {"node": "a", "fault": "fire"}}, "spec.drill.fault"),
    ({"launcher": "Slurm"}, "spec.launcher"),
    ({"name": "c" * 64}, "metadata.name"),
    (one_test(hpl={"dat": "text", "grid": {"p": 1, "q": 1}}), "takes the place of"),
    (one_test(hpl={"dat": "text", "variant": "MxP"}), "MxP reads no HPL.dat"),
    (one_test(hpl={"sloppyType": "FP8"}), "spec.tests[0].hpl.sloppyType"),
    (one_test(hpl={"problemSize": 1000, "memoryPercent": 50}), "spec.tests[0].hpl.memoryPercent"),
    (one_test(hpl={"affinity": {"cpus": ["0-3:4-7"]}}), "spec.tests[0].hpl.affinity.cpus[0]"),
    (one_test(hpl={"affinity": {"gpus": ["0"]}}, devices={"count": 1}), "already says which GPUs"),
    (one_test(dcgm={}, devices={"count": 1}), "spec.tests[0].devices"),
    (one_test(nccl={}, devices={"count": 2}) | {"nodes": ALL | {"resource": "none"}}, "cannot pick devices"),
    (one_test(nccl={}, devices={"count": 8}) | {"nodes": ALL | {"expectedDevices": 4}}, "devices.count"),
    (one_test(nccl={}, dcgm={}), "exactly one of health, host, sdc"),
    (one_test(nccl={"messageSize": "8GB"}), "spec.tests[0].nccl.messageSize"),
    (one_test(dcgm={"level": 5}), "spec.tests[0].dcgm.level"),
    (one_test(dcgm={"parameters": ["duration"]}), "spec.tests[0].dcgm.parameters[0]"),
    (one_test(dcgm={}, groups={"sizes": [2]}), "spec.tests[0].groups"),
    (one_test(dcgm={}, pod={"hostNetwork": True}), "spec.tests[0].pod"),
    (one_test(custom=CUSTOM, groups={"sizes": [2]}), "custom with mpi"),
    (one_test(custom={"command": ["true"]}), "an exit code alone proves nothing"),
    (one_test(custom=CUSTOM | {"fail": ["(FAULTY"]}), "spec.tests[0].custom.fail[0]"),
    (one_test(custom=CUSTOM | {"fail": ["FAULTY|"]}), "spec.tests[0].custom.fail[0]"),
    (one_test(custom=CUSTOM | {"pass": [r"(a)\1"]}), "spec.tests[0].custom.pass[0]"),
    (one_test(custom=CUSTOM | {"measurements": [SPEED, SPEED]}), "a name of its own"),
    ({"pod": {"sharedMemory": "16GB"}}, "spec.pod.sharedMemory"),
    ({"pod": {"rdma": {"resource": "infiniband"}}}, "spec.pod.rdma.resource"),
    (one_test(rdma={}, groups={"sizes": [4]}), "rdma runs on single nodes and on pairs"),
    (one_test(host={}, timeout="5m"), "longer than host.duration"),
    ({"drill": {"node": "a", "fault": "host-disk"}}, "only a host test can inject it"),
    (one_test(limits=[PEERS]), "each test needs its kind"),
    (one_test(limits=[PEERS]) | {"profile": "quick"}, "the name of a test of the profile"),
    ({"profile": "fast", "tests": None}, "spec.profile"),
    ({"repeat": {"count": 2, "duration": "1h"}}, "exactly one of count and duration"),
    ({"deadline": "4d"}, "spec.deadline"),
    ({"retries": -1}, "spec.retries"),
    ({"failureDomains": ["rack=r7"]}, "spec.failureDomains[0]"),
    ({"onSuspectTest": "Ignore"}, "spec.onSuspectTest"),
    ({"concurrency": {"perDomain": [{"topologyKey": "rack"}]}}, "spec.concurrency.perDomain[0].maxNodes"),
    (one_test(hpl={}, iterations=0), "spec.tests[0].iterations"),
    (one_test(hpl={}, groups={}), "the pattern Sizes needs them"),
    (one_test(hpl={}, groups={"pattern": "Ladder", "sizes": [2]}), "Ladder and AllPairs take none"),
    (one_test(hpl={}, groups={"pattern": "AllPairs", "maxSize": 2}), "only the pattern Ladder"),
    (one_test(hpl={}, groups={"sizes": [2], "topology": {"key": "rack"}}), "groups.topology.policy"),
    (one_test(hpl={}, limits=[{"measurement": "seconds"}]), "at least one of worseThanPeers, min and max"),
    (one_test(hpl={}, limits=[PEERS | {"min": 2, "max": 1.5}]), "it is above max"),
    (one_test(hpl={}, limits=[PEERS | {"worseThanPeers": "0.05"}]), "such as 5%"),
]


@pytest.mark.parametrize(("spec", "named"), MISTAKES)
def test_a_mistake_is_refused_at_apply(api, spec, named):
    applied = api.kubectl("apply", "-f", "-", stdin=campaign_manifest(**spec))

    assert applied.returncode != 0
    assert named in applied.stderr


def test_every_kind_applies_with_all_its_settings(api):
    launch = {"pin": False, "mpirunOptions": ["--mca", "pml", "ucx"]}
    affinity = {"gpus": ["1", "0"], "cpus": ["0-3", "4-7,12"], "memory": ["0", "1"], "nics": ["mlx5_0"] * 2}
    patterns = {"fail": [r"GPU (?P<device>\d+): FAULTY"], "crash": ["DIED"], "measurements": [SPEED]}
    kinds = [
        {"hpl": launch | {"variant": "MxP", "sloppyType": "FP8", "memoryPercent": 50, "affinity": affinity}},
        {"hpl": {"dat": "text", "ucxTransports": ["^tcp"]}, "devices": {"count": 2, "policy": "Spread"}},
        {"nccl": launch | {"collectives": ["AllToAll"], "messageSize": "1Gi"}, "groups": {"sizes": [2]}},
        {"dcgm": {"level": 3, "parameters": ["diagnostic.test_duration=300"]}},
        {"custom": CUSTOM | patterns | {"mpi": launch}, "groups": {"sizes": [2]}},
    ]
    pod = {"rdma": {"resource": "rdma/ib"}, "lockMemory": True, "sharedMemory": "16Gi", "hostNetwork": True}
    manifest = campaign_manifest(tests=[{"name": f"t{i}"} | kind for i, kind in enumerate(kinds)], pod=pod)

    applied = api.kubectl("apply", "--dry-run=server", "-f", "-", stdin=manifest)

    assert applied.returncode == 0, applied.stderr


def test_a_campaign_with_every_kind_of_round_and_limit_applies_and_can_be_read(api, operator):
    spec = yaml.safe_load("""
        nodes:
          selector: {matchLabels: {hall: b}}
          resource: nvidia.com/gpu
          expectedDevices: 8
          include: [Cordoned, Quarantined]
          waitTimeout: 30m
          holdUntilPassed: true
          allowedOutages: 0
        concurrency: {maxNodes: 50%, perDomain: [{topologyKey: rack, maxNodes: 2}], startInterval: 2s}
        repeat: {duration: 72h}
        deadline: 96h
        failureDomains: [example.com/switch]
        onFailure: Taint
        onSuspectTest: Suspend
        tests:
          - {name: health, health: {}}
          - {name: sdc, sdc: {duration: 10m}, limits: []}
          - name: hpl
            hpl: {}
            iterations: 5
            groups: {pattern: Sizes, sizes: [1, 2], topology: {key: rack, policy: Within}}
            limits:
              - {measurement: gflopsPerNode, worseThanPeers: 5%}
              - {measurement: gflopsPerNode, groupSize: 1, min: 330000, severity: Warn}
              - {measurement: seconds, min: 1, max: 90.5, worseThanPeers: 2.5%, worseIs: Higher}
          - {name: ladder, nccl: {}, groups: {pattern: Ladder, maxSize: 8, stopAtCaps: true}}
          - {name: pairs, nccl: {}, groups: {pattern: AllPairs}}
    """)
    api.must_kubectl("apply", "-f", "-", stdin=campaign_manifest(**spec))

    assert condition({"status": api.finish()}, "Complete")["reason"] == "NoNodesSelected"


def test_only_some_fields_can_change(api):
    api.start(pod={"volumes": [{"name": "v", "hostPath": {"path": "/a"}}]})
    api.edit(suspend=True, concurrency={"maxNodes": 3}, nodes={"exclude": ["a"]})
    api.edit(deadline="1h", onSuspectTest="Continue")
    api.edit(deadline=None)
    api.edit(tests=[SDC | {"limits": [PEERS]}])

    for change in (
        {"tests": [hpl(1)]},
        {"tests": [SDC, hpl(1)]},
        {"tests": [SDC | {"iterations": 2}]},
        {"tests": [SDC | {"sdc": {"duration": "7m"}}]},
        {"tests": [SDC | {"pod": {"hostNetwork": True}}]},
        {"nodes": {"selector": {"matchLabels": {"a": "b"}}}},
        {"nodes": {"max": 1}},
        {"drill": {"node": "a"}},
        {"pod": None},
        {"pod": {"volumes": [{"name": "v", "hostPath": {"path": "/b"}}]}},
        {"onFailure": "Report"},
        {"launcher": "Job"},
        {"tests": None, "profile": "quick"},
        {"repeat": {"count": 2}},
        {"retries": 0},
        {"failureDomains": ["rack"]},
        {"nodes": {"holdUntilPassed": True}},
        {"nodes": {"allowedOutages": 3}},
    ):
        assert api.patch(f"{CAMPAIGNS}/burn", {"spec": change}, tolerate=[422]) is None, change


def test_no_field_of_a_test_but_its_limits_is_left_free_to_change():
    crd = yaml.safe_load((ROOT / "crds/burnincampaigns.yaml").read_text())
    spec = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
    [rule] = [each["rule"] for each in spec["x-kubernetes-validations"] if "oldSelf.tests[i]" in each["rule"]]

    fields = spec["properties"]["tests"]["items"]["properties"]
    assert [name for name in fields if f"== oldSelf.tests[i].{name}" not in rule] == ["limits"]


def test_beside_a_profile_only_limits_can_change_and_no_default_is_filled_in(api):
    entries = [{"name": "sdc", "sdc": {"load": "steady"}}, {"name": "diag", "dcgm": {"level": 1}}]
    assert api.start(profile="acceptance", tests=entries)["spec"]["tests"] == entries
    limited = [entries[0] | {"limits": []}, entries[1], {"name": "hpl", "limits": [PEERS]}]
    for tests in (limited, entries):
        api.edit(tests=tests)
    for tests in (entries[:1], None, [*entries, {"name": "hpl", "iterations": 9}]):
        with pytest.raises(AssertionError, match="only their limits can be changed"):
            api.edit(tests=tests)


@pytest.mark.parametrize("name", ["quick", "acceptance", "soak"])
def test_an_entry_beside_a_profile_keeps_the_settings_that_it_leaves_out(api, cli, name):
    (cli.folder / "campaign.json").write_text(json.dumps(campaign_manifest(profile=name, tests=None)))
    tests = cli.json("plan", "campaign.json", "--nodes", "1")["expandedProfile"]["tests"]
    kinds = [(test.keys() - {"name", "iterations", "groups"}).pop() for test in tests]
    blank = [{"name": test["name"], kind: {}} for test, kind in zip(tests, kinds, strict=True)]
    stored = api.start(profile=name, tests=blank)["spec"]["tests"]

    for test, kind, entry in zip(tests, kinds, stored, strict=True):
        assert entry.keys() == {"name", kind}
        assert not test[kind].keys() & entry[kind].keys(), test["name"]


@pytest.mark.parametrize(
    ("kind", "default", "others"),
    [
        ("sdc", {"duration": "10m"}, [{"duration": "5m"}, {"load": "steady"}, {"memoryPercent": 50}]),
        ("nccl", {"rails": True}, [{"rails": False}, {"pin": False}, {"image": "example.com/nccl:1"}]),
    ],
)
def test_a_manifest_applies_again_to_a_campaign_stored_with_its_defaults(api, kind, default, others):
    api.start(tests=[{"name": "x", kind: default}])
    api.edit(tests=[{"name": "x", kind: {}}])
    for other in others:
        with pytest.raises(AssertionError, match="only their limits can be changed"):
            api.edit(tests=[{"name": "x", kind: other}])


def test_the_rule_that_freezes_tests_names_every_field():
    """CEL cannot compare objects but for some fields, so one that the rule leaves out could be changed."""
    crd = yaml.safe_load((ROOT / "crds/burnincampaigns.yaml").read_text())
    spec = crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
    rules = " ".join(each["rule"] for each in spec["x-kubernetes-validations"])
    test = spec["properties"]["tests"]["items"]["properties"]
    fields = {*test, *(f"{kind}.{name}" for kind in ("sdc", "nccl") for name in test[kind]["properties"])}

    compared = set(re.findall(r"self\.tests\[i\]\.([\w.]+) == oldSelf\.tests\[i\]\.\1\b", rules))
    # The last two may be left out, and never be changed.
    assert fields - compared == {"limits", "sdc.duration", "nccl.rails"}


def test_a_profile_cannot_change(api):
    api.start(profile="soak", tests=None)

    for change in ({"profile": "quick"}, {"profile": None, "tests": [SDC]}):
        assert api.patch(f"{CAMPAIGNS}/burn", {"spec": change}, tolerate=[422]) is None, change


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.yaml")), ids=lambda path: path.name)
def test_the_examples_apply(api, example):
    assert "created" in api.must_kubectl("apply", "--dry-run=server", "-f", example)


def undescribed(schema, path):
    for name, field in schema.get("items", schema).get("properties", {}).items():
        if "description" not in field:
            yield f"{path}.{name}"
        yield from undescribed(field, f"{path}.{name}")


@pytest.mark.parametrize("crd", sorted((ROOT / "crds").glob("*.yaml")), ids=lambda path: path.name)
def test_every_field_is_described(crd):
    schema = yaml.safe_load(crd.read_text())["spec"]["versions"][0]["schema"]["openAPIV3Schema"]

    assert list(undescribed(schema, "")) == [".apiVersion", ".kind", ".metadata"]
