import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.common import BUILD, PROGRAMS

HERE = Path(__file__).parent


class Burnin:
    """`burnin run`, or another command, on a file in a folder of its own."""

    program = PROGRAMS / "burnin"

    def __init__(self, folder):
        self.folder = folder
        self.env = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {
            "TERM": "xterm",
            # No test may find the cluster of whoever runs it.
            "HOME": str(folder),
            "KUBECONFIG": "",
        }
        self.command = "run"
        self.flags = []

    def has_gpus(self, *gpus):
        """Each is a word for tests/fixtures/stand_in_nvml.cpp."""
        (self.folder / "gpus").write_text(" ".join(gpus))
        self.env |= {
            "STAND_IN_GPUS": str(self.folder / "gpus"),
            "LD_LIBRARY_PATH": str(BUILD / "tests/nvml"),
        }

    def has_scripted_worker(self, *scripts):
        """One script for each call; the last is repeated. See scripted_worker.py."""
        (self.folder / "scripts.json").write_text(json.dumps(scripts or [{}]))
        worker = self.folder / "burnin-worker"
        worker.write_text(f"#!{sys.executable} -S\n" + (HERE / "scripted_worker.py").read_text())
        worker.chmod(0o755)
        self.flags = ["--worker", worker]

    def calls(self):
        log = self.folder / "calls"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    def start(self, campaign, *flags, **options):
        """`campaign` is a manifest, or a file's text or bytes."""
        text = json.dumps(campaign, indent=1) if isinstance(campaign, dict) else campaign
        (self.folder / "campaign.yaml").write_bytes(text.encode() if isinstance(text, str) else text)
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        command = [self.program, self.command, "campaign.yaml", *self.flags, *flags]
        return subprocess.Popen(command, cwd=self.folder, env=self.env, text=True, **options)

    def finish(self, process):
        try:
            output = process.communicate(timeout=180)
        finally:
            process.kill()
        return subprocess.CompletedProcess(process.args, process.returncode, *output)

    def run(self, campaign, *flags, **options):
        return self.finish(self.start(campaign, *flags, **options))

    def outcome(self, campaign, *flags):
        done = self.run(campaign, "-o", "json", *flags)
        assert done.stdout, done.stderr
        outcome = json.loads(done.stdout)
        assert done.returncode == {"Passed": 0, "Failed": 1, "Inconclusive": 3}[outcome["verdict"]]
        return outcome

    def refusal(self, campaign, *flags):
        done = self.run(campaign, *flags)
        assert (done.returncode, done.stdout, self.calls()) == (2, "", []), done.stderr
        return done.stderr


@pytest.fixture
def burnin(tmp_path):
    return Burnin(tmp_path)
