"""Every field of the resources, from the CRDs."""

import json
from collections.abc import Iterator
from typing import Any

import yaml
from generated import ROOT

from pages.markdown import anchor, cell, code, title

Schema = dict[str, Any]

# An object with fewer fields than this is quicker to read again than to look up.
WORTH_A_LINK = 3
BOUNDS = (("minimum", "maximum", ""), ("minItems", "maxItems", " items"))
PREFACE = """\
Every kind is cluster-scoped, in `gpuburnin.io/v1alpha1`. `kubectl explain` shows the same text. A field in
**bold** is required within its parent. The API server also checks patterns, lengths and rules across fields,
and names the field that breaks one.
"""


def element(schema: Schema) -> tuple[Schema, str]:
    """What a list holds, and the suffix that says so in a path."""
    return (schema["items"], "[]") if schema.get("type") == "array" else (schema, "")


def type_of(schema: Schema) -> str:
    if schema.get("x-kubernetes-int-or-string"):
        return "integer or string"
    if schema["type"] == "array":
        return f"list of {type_of(schema['items'])}"
    if isinstance(schema.get("additionalProperties"), dict):
        return f"map of {type_of(schema['additionalProperties'])}"
    if any("duration(self)" in rule["rule"] for rule in schema.get("x-kubernetes-validations", [])):
        return "duration"
    return "time" if schema.get("format") == "date-time" else str(schema["type"])


def bounds_of(schema: Schema) -> Iterator[str]:
    for least, most, what in BOUNDS:
        low = (
            f"over {schema[least]}"
            if least in schema and schema.get("exclusiveMinimum")
            else schema.get(least)
        )
        if least in schema and most in schema:
            yield f"From {low} to {schema[most]}{what}."
        elif least in schema:
            yield f"From {low}{what}."
        elif most in schema:
            yield f"At most {schema[most]}{what}."


def meaning_of(schema: Schema) -> str:
    sentences = [schema.get("description", "")]
    if choices := element(schema)[0].get("enum"):
        sentences.append(f"Values: {', '.join(map(code, choices))}.")
    sentences += bounds_of(schema)
    if "default" in schema:
        sentences.append(f"Default: {code(schema['default'])}.")
    return cell(" ".join(sentences))


def outline(schema: Schema) -> object:
    """The fields' names and types. Copies of an object have the same, whatever their rules and defaults."""
    fields = element(schema)[0].get("properties", {})
    return [schema.get("type"), {name: outline(child) for name, child in fields.items()}]


class Reference:
    def __init__(self) -> None:
        # Where each object's fields are listed: its path, and the link to that table.
        self.listed: dict[str, tuple[str, str]] = {}

    def rows(self, schema: Schema, prefix: str, heading: str) -> Iterator[str]:
        for name, child in schema.get("properties", {}).items():
            inner, suffix = element(child)
            path = prefix + name
            label = f"**`{path}`**" if name in schema.get("required", []) else f"`{path}`"
            row = f"| {label} | {type_of(child)} | {meaning_of(child)}"
            if original := self.original_of(inner, f"`{path}`", heading):
                yield f"{row} Its fields are those of {original}. |"
            else:
                yield f"{row} |"
                yield from self.rows(inner, f"{path}{suffix}.", heading)

    def original_of(self, schema: Schema, label: str, heading: str) -> str | None:
        """A link to the object that this one is a copy of."""
        if len(schema.get("properties", {})) < WORTH_A_LINK:
            return None
        key = json.dumps(outline(schema), sort_keys=True)
        if key in self.listed:
            return "[{}]({})".format(*self.listed[key])
        self.listed[key] = (label, anchor(heading))
        return None

    def section(self, crd: Schema) -> Iterator[str]:
        names = crd["spec"]["names"]
        [version] = crd["spec"]["versions"]
        schema = version["schema"]["openAPIV3Schema"]
        yield f"## {names['kind']}\n"
        yield f"{cell(schema['description'])} Short name: {', '.join(map(code, names['shortNames']))}.\n"
        for part in ("spec", "status"):
            heading = f"{names['kind']} {part}"
            fields = schema["properties"][part]
            self.original_of(fields, f"the {heading}", heading)
            yield f"### {heading}\n\n{cell(fields['description'])}\n"
            yield "| Field | Type | Meaning |\n|---|---|---|"
            yield from self.rows(fields, "", heading)
            yield ""


def page() -> str:
    files = sorted((ROOT / "charts/gpu-burnin/crds").glob("*.yaml"))
    crds = [yaml.safe_load(path.read_text(encoding="utf-8")) for path in files]
    kinds = [crd["spec"]["names"]["kind"] for crd in crds]
    reference = Reference()
    contents = ", ".join(f"[{kind}]({anchor(kind)})" for kind in kinds) + "\n"
    sections = (line for crd in crds for line in reference.section(crd))
    return "\n".join([title("API reference", "the CRDs"), PREFACE, contents, *sections])
