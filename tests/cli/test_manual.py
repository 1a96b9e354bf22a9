"""The manual's links lead somewhere, its manifests would run, and its commands are understood."""

import json
import re
import shlex
import subprocess

import pytest
import yaml

from support import manual
from support.burnin import call
from support.common import CHART, PROGRAMS, ROOT, run

VALUES = yaml.safe_load((CHART / "values.yaml").read_text())
TARGETS = set(
    " ".join(re.findall(r"^([a-z][a-z -]*):", (ROOT / "Makefile").read_text(), re.MULTILINE)).split()
)
TARGETS |= set(re.findall(r"^([a-z]+):", (ROOT / "hack/release.mk").read_text(), re.MULTILINE))
FOLDERS = ("charts", "cli", "core", "crds", "examples", "hack", "tests", "workload-images")
EXAMPLES = [(page, text) for page in manual.PAGES for text in manual.blocks(page, "yaml")]


def name_of(value):
    return str(value.relative_to(ROOT)) if hasattr(value, "relative_to") else ""


each_page = pytest.mark.parametrize("page", manual.PAGES, ids=name_of)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", manual.prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", manual.prose(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@each_page
def test_every_link_leads_somewhere(page):
    broken = [
        (to, anchor)
        for to, anchor in links(page)
        if not to.exists() or (anchor and anchor not in anchors(to))
    ]

    assert broken == []


def test_every_page_is_linked_to():
    assert set(manual.PAGES) - {to for page in manual.PAGES for to, _ in links(page)} == {ROOT / "README.md"}


def test_the_pages_that_the_code_names_exist():
    named = run("git", "grep", "-ohE", r"docs/[a-z/-]+\.md", cwd=ROOT).split()

    assert named
    assert {path for path in named if not (ROOT / path).exists()} == set()


@pytest.mark.parametrize(("page", "text"), EXAMPLES, ids=name_of)
def test_every_piece_of_yaml_is_a_campaign_that_would_run_or_values_that_render(page, text):
    piece = yaml.safe_load(text)
    if set(piece) <= set(VALUES):
        run("helm", "template", CHART, "--values", "-", input=text)
        return
    spec = piece.get("spec") or {"nodes": {"selector": {}}} | piece
    head = {"apiVersion": "gpuburnin.io/v1alpha1", "kind": "BurnInCampaign", "metadata": {"name": "piece"}}
    manifest = text if "kind" in piece else json.dumps(head | {"spec": spec})
    code, plan, errors = call(
        "plan", "-", "--nodes", len(spec.get("nodes", {}).get("names", [])) or 8, stdin=manifest
    )

    assert code == 0, errors
    assert not re.search(r"would be (Inconclusive|Failed|Untested)|domains? of ,", plan)


def complaint_about(words, folder):
    """What the program's parser says against a command. No cluster is within its reach."""
    options = {"cwd": folder, "env": {"HOME": str(folder), "KUBECONFIG": ""}}
    match words:
        case ["burnin", *arguments]:
            errors = call(*arguments, **options)[2]
            return errors if "see --help" in errors else ""
        case ["burnin-worker" | "burnin-operator" as program, *arguments]:
            usage = run(PROGRAMS / program, *arguments, "--help")
            return " ".join(word for word in arguments if word.startswith("--") and word not in usage)
        case ["kubectl" | "helm" as program, *arguments]:
            command = [ROOT / ".tools/bin" / program, *arguments, "--help"]
            return subprocess.run(command, capture_output=True, text=True, **options).stderr
        case ["make", *arguments]:
            return " ".join({word for word in arguments if "=" not in word} - TARGETS)
    return ""


@each_page
def test_every_command_is_understood_and_names_files_that_exist(page, tmp_path):
    quoted = re.findall(r"`([^`\n]+)`", manual.prose(page))
    commands = manual.commands(page)
    if page.parent.name != "reference":
        # A command that a sentence only names lacks its arguments.
        commands += [shlex.split(text) for text in quoted if re.match(r"make |burnin \S+ [^-]", text)]
    words = [word for command in commands for word in command] + quoted
    files = [word for word in words if re.fullmatch(rf"({'|'.join(FOLDERS)})/[\w./-]*", word)]

    assert [(command, said) for command in commands if (said := complaint_about(command, tmp_path))] == []
    assert [path for path in files if not (ROOT / path).exists()] == []


@pytest.mark.parametrize(
    "line", ["burnin report hall-b --fiel x", "burnin reprot", "kubectl get nodes --wach", "make tets"]
)
def test_a_mistaken_command_is_noticed(line, tmp_path):
    assert complaint_about(line.split(), tmp_path)


def test_output_that_differs_from_the_manual_is_noticed():
    printed = "a  Failed after 2 min\n8 nodes: 6 passed\ngpu-6 Slow: 20.1% below 5 peers; and more\n"

    assert manual.lines_missing("a Failed after 41 s\n…\ngpu-6 Slow: 20.4% below 6 peers; …", printed) == []
    assert manual.lines_missing("8 nodes: 7 passed", printed) == ["8 nodes: 7 passed"]
    assert manual.lines_missing("gpu-6 …\n8 nodes: 6 passed", printed) == ["8 nodes: 6 passed"]


def test_the_size_of_hpl_is_printed_as_shown():
    [(line, shown)] = manual.transcripts(ROOT / "docs/tests/hpl.md")

    assert call(*line.split()[1:])[1] == shown
