"""Finds the manual's pages, and the code blocks and commands in them."""

import re
import shlex

from support.common import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
# Times, and whatever depends on how many runs were needed and on who had finished by then.
VARYING = re.compile(
    r"\d{4}-\d\d-\d\d \d\d:\d\d|\d+ of \d+ runs|\d+\.\d%|( ?\d[\d.]* (s|min|GFLOPS|peers|like nodes)\b)+"
)
SEPARATORS = {"|", "&&", ";", ">"}


def blocks(page, language):
    return [body for _, marked, body in BLOCK.findall(page.read_text()) if marked == language]


def prose(page):
    return BLOCK.sub("", page.read_text())


def commands_in(line):
    """Each simple command of a shell's line, as its words."""
    commands = [[]]
    for word in shlex.split(line, comments=True):
        if word in SEPARATORS:
            commands.append([])
        else:
            commands[-1].append(word)
    return [words for words in commands if words]


def commands(page):
    lines = [line for body in blocks(page, "sh") for line in body.replace("\\\n", " ").splitlines()]
    lines += [line for line, _ in transcripts(page)]
    return [words for line in lines for words in commands_in(line)]


def transcripts(page):
    """Each command whose output the page shows, with that output."""
    return [body.removeprefix("$ ").partition("\n")[::2] for body in blocks(page, "console")]


def lines_missing(shown, printed):
    """The shown lines that were not printed in that order. An ellipsis stands for the rest of a line."""

    def steady(line):
        return VARYING.sub("#", " ".join(line.split()))

    def is_printed(line):
        start, ellipsis, _ = steady(line).partition("…")
        return not start or any(each.startswith(start) if ellipsis else each == start for each in remaining)

    remaining = map(steady, printed.splitlines())
    return [line for line in shown.splitlines() if not is_printed(line)]
