"""The chart's values, each with the comment above it."""

import itertools
import sys
from collections.abc import Iterator
from typing import Any

import yaml
from generated import ROOT

from pages.markdown import cell, code, title

VALUES = "charts/gpu-burnin/values.yaml"


def comment_above(lines: list[str], number: int) -> str:
    above = itertools.takewhile(lambda line: line.startswith("#"), map(str.strip, reversed(lines[:number])))
    return " ".join(line.removeprefix("# ") for line in reversed(list(above)))


def rows(lines: list[str], node: yaml.Node, defaults: dict[str, Any], prefix: str) -> Iterator[str]:
    for key, child in node.value:
        path, default = prefix + key.value, defaults[key.value]
        comment = cell(comment_above(lines, key.start_mark.line))
        if isinstance(child, yaml.MappingNode) and not child.flow_style:
            if comment:
                yield f"| `{path}` | | {comment} |"
            yield from rows(lines, child, default, f"{path}.")
        elif comment:
            yield f"| `{path}` | {code(default)} | {comment} |"
        else:
            sys.exit(f"{VALUES}: {path} needs a comment above it")


def page() -> str:
    text = (ROOT / VALUES).read_text(encoding="utf-8")
    table = rows(text.splitlines(), yaml.compose(text), yaml.safe_load(text), "")
    return "\n".join(
        [title("Helm values", f"`{VALUES}`"), "| Value | Default | Meaning |\n|---|---|---|", *table, ""]
    )
