"""Checks that folders include only downward, and that no modules include each other."""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

# Each may include only those before it. docs/architecture.md says what they hold.
LIBRARIES = (
    "core/api",
    "core/formats",
    "core/topology",
    "core/kinds",
    "core/spec",
    "core/campaign/rules",
    "core/campaign/model",
    "core/campaign/verdict",
    "core/campaign/isolate",
    "core/campaign/judge",
    "core/campaign/run",
    "core/campaign/schedule",
    "core/campaign/apply",
    "core/campaign",
    "core/fleet",
    "core/simulation",
    "kube",
    "workloads",
    "machine/system",
    "machine/gpu",
)
# Each may include the libraries, and no other program.
PROGRAMS = ("operator", "cli", "workload-images")
INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)

Include = tuple[PurePosixPath, PurePosixPath]


def includes_in(root: Path) -> Iterator[Include]:
    for top in sorted({folder.split("/")[0] for folder in LIBRARIES + PROGRAMS}):
        for path in sorted((root / top).rglob("*")):
            if path.suffix in (".cpp", ".hpp", ".cu"):
                for included in INCLUDE.findall(path.read_text(encoding="utf-8")):
                    yield PurePosixPath(path.relative_to(root)), PurePosixPath(included)


def fault_of(source: PurePosixPath, included: PurePosixPath) -> str | None:
    ours, theirs = str(source.parent), str(included.parent)
    if source.parts[0] in PROGRAMS:
        allowed = theirs in LIBRARIES or included.parts[0] == source.parts[0]
    elif ours in LIBRARIES:
        allowed = theirs in LIBRARIES[: LIBRARIES.index(ours) + 1]
    else:
        return f"{ours} has no place among the layers of hack/layers.py"
    return None if allowed else f"{source} may not include {included}"


def cycle_among(edges: Iterator[tuple[str, str]]) -> Iterator[str]:
    graph = defaultdict(set)
    for source, target in edges:
        if source != target:
            graph[source].add(target)
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        yield "these include each other: " + " -> ".join(reversed(error.args[1]))


def faults_in(root: Path) -> Iterator[str]:
    includes = list(includes_in(root))
    yield from dict.fromkeys(filter(None, (fault_of(*each) for each in includes)))
    # A program's main file stands above all of its folders, whichever it lies in.
    yield from cycle_among((str(a.parent), str(b.parent)) for a, b in includes if a.name != "main.cpp")
    yield from cycle_among((str(a.with_suffix("")), str(b.with_suffix(""))) for a, b in includes)


if __name__ == "__main__":
    root = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[1]
    sys.exit("\n".join(faults_in(root)) or 0)
