"""Every reason, from its table."""

import re

from generated import ROOT

from pages.markdown import cell, title

TABLE = "core/api/reason_table.inc"
ROW = re.compile(r'^((?:/// .*\n)*)REASON\((\w+), (\w+), (\w+), (\w+), "(.*)"\)$', re.MULTILINE)
PREFACE = """\
A reason is the one word that says why a node or a run ended as it did. That of a failure becomes the taint's
value. An image of your own may report others, which count as faults of the hardware.
"""
SECTIONS = {
    "Passed": ("Passed", "The message of a pass ends with the node's warnings."),
    "Failed": (
        "Failed",
        "The node is quarantined, unless [a guard](../judging.md#guards) withholds the taint.",
    ),
    "Inconclusive": ("Inconclusive", "Something ran or was tried, and proved nothing. These add no taint."),
    "Stopped": ("Stopped", "The node is Untested if no run had ended on it, and otherwise Inconclusive."),
    "Warning": ("Warnings", "They change no verdict. A brief spell of a fault above can be a warning too."),
    "None": ("Others", "These appear in conditions, waits and reports."),
}
HANDLING = {
    "None": "",
    "Retry": "The run is repeated.",
    "Excuse": "The run is repeated, without using a retry.",
    "Weigh": "The run is repeated, and the node fails if it goes on doing so while its peers finish.",
    "Domain": "If most of its failure domain does the same, the fault is the domain's.",
    "Replace": "A retest lifts the quarantine only once the GPU is gone.",
    "Trust": "The hardware reports this itself.",
    "Unready": "A gate tests the node as soon as this ends.",
    "Skip": "The test is left out for that node, and the sign-off says so.",
}


def meaning_of(sentence: str, comment: str, handling: str) -> str:
    start = sentence[0].upper() if sentence.split()[0].isalpha() else sentence[0]
    return cell(f"{start}{sentence[1:]}. {comment.replace('/// ', '')} {HANDLING[handling]}")


def page() -> str:
    rows = ROW.findall((ROOT / TABLE).read_text(encoding="utf-8"))
    lines = [title("Reasons", f"`{TABLE}`"), PREFACE]
    for verdict, (heading, introduction) in SECTIONS.items():
        lines += [f"## {heading}\n\n{introduction}\n", "| Reason | Class | Meaning |\n|---|---|---|"]
        for comment, name, gives, kind, handling, sentence in rows:
            if gives == verdict:
                words = "" if kind == "None" else re.sub("(?<=.)(?=[A-Z])", " ", kind).lower()
                lines.append(f"| `{name}` | {words} | {meaning_of(sentence, comment, handling)} |")
        lines.append("")
    return "\n".join(lines)
