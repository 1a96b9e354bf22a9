"""Writes the generated pages of docs/reference."""

from pathlib import Path

from generated import ROOT, write_or_check
from pages import api, programs, reasons, values

PAGES = {
    "api": api.page,
    "cli": programs.commands_page,
    "metrics": programs.metrics_page,
    "reasons": reasons.page,
    "values": values.page,
}


def generate() -> dict[Path, str]:
    return {ROOT / f"docs/reference/{name}.md": page() for name, page in PAGES.items()}


if __name__ == "__main__":
    write_or_check(__doc__, generate)
