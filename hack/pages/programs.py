"""The commands and the metrics, as the built programs list them."""

import re
import subprocess
import sys
from collections.abc import Iterator

from generated import ROOT

from pages.markdown import anchor, cell, code, title

PROGRAMS = ("burnin", "burnin-worker", "burnin-operator")
COMMANDS_PREFACE = """\
`burnin` is for people, and is also `kubectl burnin`. The operator starts `burnin-worker` in each test's pod.
[Formats](formats.md) lists the fields of `-o json`.
"""
METRICS_PREFACE = """\
The operator serves `/metrics` on port 9410. The series follow the cluster's objects, so they return after a
restart. A standby has only the `operator_` series. A node has under 30 series, and none for a single GPU.

`/readyz` fails until the leader has listed everything, and while a watch stays broken. `/healthz` fails when
it has made no decision for 10 minutes.
"""


def output_of(program: str, *arguments: str) -> str:
    path = ROOT / "build/bin" / program
    if not path.exists():
        sys.exit(f"{path} is missing; run `make build`")
    return subprocess.check_output([program, *arguments], executable=path, text=True)


def helps(*command: str) -> Iterator[tuple[str, str]]:
    """A command's name and help, and then those of its subcommands."""
    text = output_of(*command, "--help")
    yield " ".join(command), "\n".join(line.rstrip() for line in text.strip().splitlines())
    listed = text.partition("\nSubcommands:\n")[2].partition("\n\n")[0]
    for name in re.findall(r"^  ([a-z][\w-]*)", listed, re.MULTILINE):
        yield from helps(*command, name)


def commands_page() -> str:
    found = [each for program in PROGRAMS for each in helps(program)]
    contents = ", ".join(f"[`{name}`]({anchor(name)})" for name, _ in found) + "\n"
    sections = [
        f"{'##' if name in PROGRAMS else '###'} {name}\n\n```text\n{text}\n```\n" for name, text in found
    ]
    return "\n".join([title("Commands", "each program's `--help`"), COMMANDS_PREFACE, contents, *sections])


def metrics_page() -> str:
    lines = [title("Metrics", "`burnin-operator --list-metrics`"), METRICS_PREFACE]
    lines += ["| `gpuburnin_…` | Type | Labels | Meaning |", "|---|---|---|---|"]
    for line in output_of("burnin-operator", "--list-metrics").splitlines():
        name, kind, labels, meaning = line.split("\t")
        listed = ", ".join(code(label) for label in labels.split(",") if label)
        lines.append(f"| `{name.removeprefix('gpuburnin_')}` | {kind} | {listed} | {cell(meaning)} |")
    return "\n".join(lines) + "\n"
