"""Help and completion, in real shells and through kubectl."""

import contextlib
import os
import pty
import re
import shutil
import subprocess

import pytest

from support.burnin import text_of
from support.common import PROGRAMS, eventually, run

SET_UP = {
    "bash --norc -i": "source <(burnin completion bash)",
    "zsh -f -i": "autoload -U compinit; compinit -u; source <(burnin completion zsh)",
}
# What is typed before a tab, and what that makes of its last word.
COMPLETIONS = {"burnin rete": "retest", "burnin report -o ju": "junit", "burnin plan hal": "hall-b.yaml"}


@pytest.fixture
def shell(tmp_path):
    (tmp_path / "hall-b.yaml").touch()
    path = f"{PROGRAMS}:{os.environ['PATH']}"
    return {"cwd": tmp_path, "env": {"PATH": path, "HOME": str(tmp_path), "TERM": "xterm"}}


def commands_under(*words):
    if "Subcommands:" not in text_of(*words, "--help"):
        return [" ".join(words)]
    return [
        leaf
        for word in text_of("__complete", *words, "").split()[:-1]
        for leaf in commands_under(*words, word)
    ]


def test_every_command_has_examples_whose_options_exist():
    commands = commands_under()
    assert {"status", "doctor", "report", "evidence", "images", "retest", "release"} <= set(commands)
    for command in commands:
        usage, examples = text_of(*command.split(), "--help").split("Examples:")
        for example in re.findall(rf"burnin {command}\b([^|&>\n]*)", examples):
            assert [flag for flag in re.findall(r" (--?[a-z][-a-z]*)", example) if flag not in usage] == []


def test_every_help_fits_a_page_and_gives_the_exit_codes():
    for command in commands_under():
        text = text_of(*command.split(), "--help")
        assert "\nExit codes" in text, command
        assert [line for line in text.splitlines() if len(line) > 100] == []


def test_the_help_says_which_options_go_together():
    def said(command):
        return " ".join(text_of(command, "--help").split())

    assert "Not with --context, --gpus, --kubeconfig, --label, --nodes " in said("plan")
    assert "Needs --watch" in said("status")
    assert "Required" in said("release")


@pytest.mark.parametrize("program", SET_UP)
def test_a_tab_completes(program, shell):
    master, slave = pty.openpty()
    os.set_blocking(master, False)
    process = subprocess.Popen(
        ["setsid", "--ctty", *program.split()], stdin=slave, stdout=slave, stderr=slave, **shell
    )
    screen = bytearray()

    def shows(pattern):
        with contextlib.suppress(BlockingIOError):
            screen.extend(os.read(master, 1 << 16))
        return re.search(pattern, screen.decode(errors="replace"))

    try:
        os.write(master, f"{SET_UP[program]}; PS1=ready$((6 * 7))\n".encode())
        for typed, word in COMPLETIONS.items():
            eventually(lambda: shows("ready42"))
            screen.clear()
            # Ctrl-A goes to the start of the line, so that it is printed and not run.
            os.write(master, f"{typed}\t\x01printf '<%s>' \n".encode())
            assert eventually(lambda: shows(r"<burnin>.*<(.*?)>[^<]*ready42"))[1] == word
    finally:
        process.kill()
        process.wait()
        os.close(master)
        os.close(slave)


def test_fish_completes(shell):
    script = "burnin completion fish | source; for line in $argv; complete -C $line; end"
    lines = run("fish", "--no-config", "-c", script, *COMPLETIONS, **shell).splitlines()
    assert [line.split()[0] for line in lines] == list(COMPLETIONS.values())


def test_it_is_a_kubectl_plugin(shell):
    kubectl = shutil.which("kubectl")
    assert "Usage: kubectl burnin status" in run(kubectl, "burnin", "status", "--help", **shell)
    assert run(kubectl, "__complete", "burnin", "status", "--wa", **shell).split() == ["--watch", ":4"]
