"""Runs the built `burnin`, and finds the real samples."""

import json
import subprocess

import pytest

from support.common import ROOT

SAMPLES = ROOT.parent / "shared/samples"


def call(*arguments, stdin="", **options):
    command = [ROOT / "build/bin/burnin", *map(str, arguments)]
    data = stdin.encode() if isinstance(stdin, str) else stdin
    done = subprocess.run(command, input=data, capture_output=True, timeout=180, **options)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def text_of(*arguments, **options):
    code, output, errors = call(*arguments, **options)
    assert (code, errors) == (0, ""), errors
    return output


def answer(*arguments, **options):
    return json.loads(text_of(*arguments, "-o", "json", **options))


def refusal(*arguments, **options):
    code, output, errors = call(*arguments, **options)
    assert (code, output) == (2, ""), errors
    return errors


def samples(folder):
    """Maps each file of `folder` to its expected answer."""
    if not SAMPLES.exists():
        pytest.skip("../shared is absent, so no real sample was read")
    index = json.loads((SAMPLES / "expected.json").read_text())
    found = {
        SAMPLES / each["file"]: each["expect"] for each in index if each["file"].startswith(folder + "/")
    }
    assert found
    return found
