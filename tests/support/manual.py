"""Finds the manual's pages, and the code blocks and commands in them."""

import re
import shlex

from support.common import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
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
    """The shown lines that were not printed in that order. Times and spacing differ from run to run."""

    def steady(line):
        return re.sub(r"\d{4}-\d\d-\d\d \d\d:\d\d|\d[\d.]* (s|min)\b", "TIME", " ".join(line.split()))

    remaining = map(steady, printed.splitlines())
    return [
        line for line in shown.splitlines() if line.strip() not in ("", "…") and steady(line) not in remaining
    ]
