"""On an Arm machine the roles are swapped, and these test the programs for amd64."""

import platform
import shlex

import pytest

from support.common import BUILD, ROOT


class Target:
    """The architecture that this machine is not."""

    arch, machine = ("amd64", "x86_64") if platform.machine() == "aarch64" else ("arm64", "aarch64")
    build = BUILD / arch

    def __init__(self, folder):
        self.folder = folder

    def emulated(self, program):
        """A script that runs the program under QEMU."""
        unpacked = ROOT / ".tools/debian"
        qemu = [unpacked / f"qemu/usr/bin/qemu-{self.machine}-static", "-L", unpacked / "sysroot", program]
        script = self.folder / program.name
        script.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, qemu))} "$@"\n')
        script.chmod(0o755)
        return script


@pytest.fixture
def target(tmp_path):
    return Target(tmp_path)
