import pytest
import yaml

from support.api import CAMPAIGNS, SDC, campaign_manifest, hpl
from support.common import ROOT

ALL = {"selector": {}}
MISTAKES = [
    ({"tests": []}, "spec.tests"),
    ({"tests": None}, "spec.tests: Required"),
    ({"tests": [{"name": "x"}]}, "exactly one of health, sdc and hpl"),
    ({"tests": [SDC | {"health": {}}]}, "exactly one of health, sdc and hpl"),
    ({"tests": [{"name": "x", "health": {}, "groups": {"sizes": [2]}}]}, "spec.tests[0].groups"),
    ({"tests": [{"name": "x", "sdc": {"kernels": ["known-fp4"]}}]}, "spec.tests[0].sdc.kernels[0]"),
    ({"tests": [{"name": "x", "sdc": {"kernels": []}}]}, "spec.tests[0].sdc.kernels"),
    ({"tests": [{"name": "x", "sdc": {"load": "heavy"}}]}, "spec.tests[0].sdc.load"),
    ({"tests": [{"name": "x", "sdc": {"memoryPercent": 98}}]}, "spec.tests[0].sdc.memoryPercent"),
    ({"tests": [{"name": "x", "sdc": {"hangTimeout": "60"}}]}, "spec.tests[0].sdc.hangTimeout"),
    ({"tests": [{"name": "x", "hpl": None}]}, "write hpl: {}"),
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
]


@pytest.mark.parametrize(("spec", "named"), MISTAKES)
def test_a_mistake_is_refused_at_apply(api, spec, named):
    applied = api.kubectl("apply", "-f", "-", stdin=campaign_manifest(**spec))

    assert applied.returncode != 0
    assert named in applied.stderr


def test_only_some_fields_can_change(api):
    api.start(pod={"volumes": [{"name": "v", "hostPath": {"path": "/a"}}]})
    api.edit(suspend=True, concurrency={"maxNodes": 3}, nodes={"exclude": ["a"]})

    for change in (
        {"tests": [hpl(1)]},
        {"nodes": {"selector": {"matchLabels": {"a": "b"}}}},
        {"nodes": {"max": 1}},
        {"drill": {"node": "a"}},
        {"pod": None},
        {"pod": {"volumes": [{"name": "v", "hostPath": {"path": "/b"}}]}},
        {"onFailure": "Report"},
        {"launcher": "Job"},
    ):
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
