import json
import subprocess

import pytest
import yaml
from cli.campaigns import flag, on_cpus
from controller.test_schema import MISTAKES

from support.api import campaign_manifest, schedule_manifest
from support.common import CHART, ROOT

CLEAN = """\
apiVersion: gpuburnin.io/v1alpha1
kind: BurnInCampaign
metadata:
  name: burn
spec:
  nodes:
    selector: {}
    resource: none
  tests:
    - name: sdc
      sdc:
        duration: 90s
        memoryPercent: 50
"""
MANIFEST = yaml.safe_load(CLEAN)
STORED = MANIFEST | {
    "metadata": {"name": "burn", "uid": "1", "creationTimestamp": None, "managedFields": [{"fieldsV1": {}}]},
    "status": {"phase": "Failed", "completionTime": "2026-01-01T00:00:00Z"},
}
SETTINGS = "        duration: 90s\n        memoryPercent: 50\n"
SAVED = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no-break space in text": CLEAN.replace("burn\n", "burn\n  annotations: {hall: B\u00a02} # a:\u00a0b\n"),
    "schedule": schedule_manifest("burn", template=MANIFEST["spec"], every="24h"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "latin-1 comment": ("# Halle für GPUs\n" + CLEAN).encode("latin-1"),
    "no last newline": CLEAN.rstrip(),
    "documents": f"---\n# empty\n---\napiVersion: v1\nkind: Namespace\n---\n{CLEAN}---\n",
    "stored": yaml.safe_dump(STORED),
    "list": yaml.safe_dump({"apiVersion": "v1", "kind": "List", "items": [STORED]}),
    "json": json.dumps(STORED, separators=(",", ":")),
    "json with tabs": json.dumps({"kind": "BurnInCampaignList", "items": [STORED]}, indent="\t"),
    "merge": CLEAN.replace(
        SETTINGS,
        "        duration: 90s\n        <<: [&a {duration: 1h, memoryPercent: 50}, {memoryPercent: 9}, *a]\n",
    ),
    "nulls": CLEAN + "      timeout:\n  drill: ~\n  onFailure: null\n",
    "yaml 1.1": CLEAN.replace("50", "50.0") + "  suspend: no\n",
}


@pytest.fixture(autouse=True)
def _scripted(burnin):
    burnin.has_scripted_worker()


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_runs_as_the_clean_one(burnin, form):
    outcome = burnin.outcome(SAVED[form])

    assert (outcome["campaign"], outcome["verdict"]) == ("burn", "Passed")
    assert [(flag(call, "--duration"), flag(call, "--memory-percent")) for call in burnin.calls()] == [
        ("1m30s", "50")
    ]


def test_a_dash_reads_standard_input(burnin):
    done = subprocess.run(
        [burnin.program, "run", "-", *burnin.flags], input=CLEAN.encode(), capture_output=True
    )

    assert (done.returncode, flag(burnin.calls()[0], "--duration")) == (0, "1m30s")


@pytest.mark.parametrize(("spec", "named"), MISTAKES)
def test_what_the_api_server_refuses_is_refused_in_the_same_words(burnin, spec, named):
    assert named in burnin.refusal(campaign_manifest(**spec))


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("duration:", "durtion:", '12: unknown field "spec.tests[0].sdc.durtion"; did you mean "duration"?'),
        (
            "  name: burn",
            "  name: burn\n  lables: {}",
            '5: unknown field "metadata.lables"; did you mean "labels"?',
        ),
        (
            "50",
            '"50"',
            '13: spec.tests[0].sdc.memoryPercent: Invalid value: "50": must be of type integer; remove',
        ),
        (
            "50",
            "0",
            "13: spec.tests[0].sdc.memoryPercent: Invalid value: 0: should be greater than or equal to 1",
        ),
        ("50", "0.5", "13: spec.tests[0].sdc.memoryPercent: Invalid value: 0.5: must be of type integer"),
        (
            "90s",
            "90",
            "12: spec.tests[0].sdc.duration: Invalid value: 90: must be of type string; it must be a",
        ),
        ("90s", "999999h", '12: spec.tests[0].sdc.duration: Invalid value: "999999h": it must be a duration'),
        (
            "{}",
            "{matchLabels: {gpu: yes}}",
            "7: spec.nodes.selector.matchLabels.gpu: Invalid value: true: must be",
        ),
        ("selector: {}", "names: [a, a]", '7: spec.nodes.names[1]: Duplicate value: "a"'),
        ("none", "none\n    max: 4294967297", "9: spec.nodes.max: Invalid value: 4294967297: should be less"),
        (
            "memoryPercent: 50",
            "duration: 1s",
            '13: duplicate field "spec.tests[0].sdc.duration", first set on line 12',
        ),
        ("- name: sdc\n     ", "-", "10: spec.tests[0].name: Required value"),
        ("v1alpha1", "v1", '1: apiVersion: Unsupported value: "gpuburnin.io/v1"'),
        ("name: burn", "name: Burn", "4: metadata.name: Invalid value"),
        ("kind: BurnInCampaign\n", "", "1: kind not set"),
        ("90s", "{{ .Values.duration }}", "12: a key must be text"),
        ("90s", "*nowhere", "12: cannot read the YAML"),
        ("{}", "&a {matchLabels: *a}", "7: an alias is inside its own anchor"),
        ("{}", "{<<: 1}", "7: << needs a map"),
        ("    resource", "\tresource", "8: it is indented with a tab"),
        ("        duration", "\t\tduration", "12: it is indented with a tab"),
        ("    resource", "\u00a0\u00a0\u00a0\u00a0resource", "8: a no-break space"),
        ("  name: burn", " \u00a0name: burn", "4: a no-break space"),
        ("duration: ", "duration:\u00a0", "12: a no-break space"),
        ("- name", "-\u00a0name", "10: a no-break space"),
        ("none", "none\u00a0", "8: a no-break space"),
    ],
)
def test_a_mistake_is_named_with_its_line(burnin, old, new, error):
    assert f"error: campaign.yaml:{error}" in burnin.refusal(CLEAN.replace(old, new))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_an_open_quote_does_not_swallow_the_later_tests(burnin, encoding):
    rest = '      pod:\n        annotations:\n          owner: "me\n    - {name: last, sdc: {}}\n'
    refusal = burnin.refusal(("\ufeff" + CLEAN + rest).encode(encoding))

    assert "campaign.yaml:16: a quote here or just below is never closed" in refusal


def test_all_mistakes_are_listed_in_the_files_order(burnin):
    refusal = burnin.refusal(CLEAN.replace("none", "gpu").replace("50", "100") + "  launcher: Slurm\n")

    assert [line.split(":")[2] for line in refusal.splitlines()] == ["8", "13", "14"]


def test_one_of_several_campaigns_must_be_chosen(burnin):
    both = CLEAN + "---\n" + CLEAN.replace("name: burn", "name: other")

    assert '"other" (line 15); choose one with --campaign' in burnin.refusal(both)
    assert "no BurnInCampaign named third" in burnin.refusal(both, "--campaign", "third")
    assert burnin.outcome(both, "--campaign", "other")["campaign"] == "other"


REFUSED = {
    "empty": ("", "has no BurnInCampaign; it has nothing"),
    "a comma": (",", "cannot read the YAML"),
    "binary": (bytes(range(256)), "campaign.yaml:"),
    "large": (CLEAN + "#" * (3 << 20), "limit of 3 MiB"),
    "deep": ("[" * 100_000, "limit of 64"),
    "deep aliases": (
        "a0: &a0 x\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(99)),
        "limit of 64",
    ),
    "many aliases": (
        "a0: &a0 x\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(50)),
        "limit of 200000",
    ),
    "long aliases": (f"a: &a {'x' * 1_000_000}\nb: [{'*a, ' * 1000}]", "16 MiB"),
    "long quantity": (on_cpus(pod={"resources": {"limits": {"cpu": "1" * 1_000_000 + "x"}}}), "should match"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_what_is_no_campaign_or_over_a_limit_is_refused(burnin, case):
    text, error = REFUSED[case]
    refusal = burnin.refusal(text)

    assert error in refusal
    assert len(refusal) < 500


@pytest.mark.parametrize(
    ("path", "error"), [("absent", "No such file"), (".", "Is a directory"), ("/dev/zero", "limit")]
)
def test_a_path_that_cannot_be_read_is_refused(burnin, path, error):
    done = subprocess.run([burnin.program, "run", path], capture_output=True, text=True, cwd=burnin.folder)

    assert (done.returncode, error in done.stderr) == (2, True)


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.yaml")), ids=lambda path: path.name)
def test_the_examples_run(burnin, example):
    burnin.has_gpus(*["81920"] * 8)

    assert burnin.outcome(example.read_text())["verdict"] == "Passed"


def test_a_spec_that_only_the_operator_would_refuse_is_a_usage_error(burnin):
    custom = {"command": ["true"], "measurements": [{"name": "speed", "pattern": "no group"}]}

    assert "campaign.yaml: the spec cannot be read" in burnin.refusal(
        on_cpus(tests=[{"name": "mine", "custom": custom}])
    )


def keywords(schema):
    yield from schema
    for child in [
        *schema.get("properties", {}).values(),
        *filter(None, map(schema.get, ["items", "additionalProperties"])),
    ]:
        yield from keywords(child)


def test_the_crd_uses_only_keywords_that_are_checked():
    crd = yaml.safe_load((CHART / "crds/burnincampaigns.yaml").read_text())
    used = set(keywords(crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]))
    checked = {"type", "enum", "pattern", "default", "required", "format", "minimum", "maximum"}
    checked |= {"properties", "additionalProperties", "items"}
    checked |= {bound + size for bound in ("min", "max") for size in ("Length", "Items", "Properties")}
    checked |= {
        f"x-kubernetes-{name}"
        for name in ("validations", "list-type", "int-or-string", "preserve-unknown-fields")
    }

    # anyOf only repeats x-kubernetes-int-or-string.
    assert used - checked == {"description", "example", "anyOf"}


def hpl_with(**fields):
    return {"tests": [{"name": "hpl", "hpl": {}} | fields]}


def limited(**limit):
    return hpl_with(limits=[{"measurement": "gflopsPerNode"} | limit])


@pytest.mark.parametrize(
    ("spec", "error"),
    [
        ({"profile": "quick", "tests": [{"name": "hpl", "sdc": {}}]}, "needs another name"),
        ({"repeat": {"count": 2, "duration": "1h"}}, "exactly one of count and duration"),
        ({"deadline": "soon"}, "spec.deadline: Invalid value"),
        ({"concurrency": {"startInterval": "2"}}, "spec.concurrency.startInterval: Invalid value"),
        (hpl_with(groups={"pattern": "Ladder", "sizes": [2]}), "Ladder and AllPairs take none"),
        (hpl_with(groups={}), "the pattern Sizes needs them"),
        (hpl_with(groups={"pattern": "AllPairs", "maxSize": 2}), "only the pattern Ladder takes"),
        (limited(), "at least one of worseThanPeers, min and max"),
        (limited(min=2.5, max=2), "limits[0].min: it is above max"),
        (limited(worseThanPeers="0%"), "above 0% and below 100%"),
    ],
)
def test_the_rules_for_rounds_and_limits_are_applied(burnin, spec, error):
    assert error in burnin.refusal(campaign_manifest(**spec))


def test_every_cel_rule_is_applied(burnin):
    expression = {"key": "hall", "operator": "In", "values": ["b"]}
    tests = [
        {"name": "health", "health": {}},
        {"name": "sdc", "sdc": {"backend": "cpu", "hangTimeout": "1m"}, "timeout": "1h"},
        {"name": "hpl", "hpl": {}, "groups": {"sizes": [1]}},
        {
            "name": "ladder",
            "hpl": {},
            "groups": {"pattern": "Ladder", "maxSize": 1, "topology": {"key": "rack", "policy": "Within"}},
            "limits": [{"measurement": "gflopsPerNode", "worseThanPeers": "0.5%", "min": 1, "max": 99.5}],
        },
    ]
    for nodes, cap in (({"selector": {"matchExpressions": [expression]}}, "50%"), ({"names": ["a"]}, 2)):
        spec = {
            "nodes": nodes | {"resource": "none"},
            "concurrency": {
                "maxNodes": cap,
                "startInterval": "1h",
                "perDomain": [{"topologyKey": "rack", "maxNodes": 1}],
            },
            "repeat": {"count": 1},
            "deadline": "1h",
            "failureDomains": ["example.com/switch"],
            "drill": {"node": "a"},
        }
        notes = burnin.outcome(campaign_manifest(tests=tests, **spec))["notes"]

        assert notes == ["this is a drill: the fault bitflip is injected here, in place of node a"]


def test_a_mistake_in_a_schedule_is_named(burnin):
    typo = schedule_manifest(template={"tests": [{"name": "a", "sdc": {"durtion": "1s"}}]}, every="24h")

    assert 'unknown field "spec.template.tests[0].sdc.durtion"' in burnin.refusal(typo)
    assert "cron '0 25 * * *' cannot be used" in burnin.refusal(schedule_manifest(cron="0 25 * * *"))


@pytest.mark.parametrize(
    ("text", "size", "error"),
    [
        ("{", 1 << 40, "larger than the limit of 256 MiB"),
        ("[", 17 << 20, "larger than the limit of 16 MiB"),
        ('{"items": [', None, "more than the limit of 10,000,000 values"),
    ],
)
def test_a_huge_file_of_nodes_is_refused_by_its_limit(burnin, text, size, error):
    burnin.command, burnin.flags = "plan", ["--nodes-file", "nodes"]
    with (burnin.folder / "nodes").open("w") as nodes:
        nodes.write(text if size else text + "0," * 10_000_000)
        nodes.truncate(size)

    assert error in burnin.refusal(CLEAN)
