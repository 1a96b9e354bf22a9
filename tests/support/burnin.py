"""Runs the built `burnin`, and finds the real samples."""

import json
import subprocess

import pytest

from support.common import PROGRAMS, ROOT

SAMPLES = ROOT.parent / "shared/samples"


def call(*arguments, stdin="", **options):
    command = [PROGRAMS / "burnin", *map(str, arguments)]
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


class Cli:
    """The commands that work with a cluster, run in `folder`."""

    def __init__(self, kubeconfig, folder):
        self.folder = folder
        self.options = {"cwd": folder, "env": {"KUBECONFIG": str(kubeconfig), "TERM": "xterm"}}

    def text(self, *arguments, code=0):
        done, output, errors = self.call(*arguments)
        assert done == code, output + errors
        return output

    def json(self, *arguments, code=0):
        return json.loads(self.text(*arguments, "-o", "json", code=code))

    def call(self, *arguments):
        return call(*arguments, **self.options)

    def refusal(self, *arguments):
        [line] = refusal(*arguments, **self.options).splitlines()
        return line

    def start(self, *arguments, **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        return subprocess.Popen([PROGRAMS / "burnin", *arguments], text=True, **self.options, **streams)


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
