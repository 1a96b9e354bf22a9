import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.common import ROOT

EXIT_CODES = {"Passed": 0, "Failed": 1, "Inconclusive": 3}


class Worker:
    """`burnin-worker training`, whose python3 is that of these tests."""

    def __init__(self, folder):
        self.folder = folder
        self.env = os.environ | {
            "PATH": f"{folder}:{Path(sys.executable).parent}:{os.environ['PATH']}",
            "PYTHONPATH": str(ROOT / "workload-images/training"),
            "BURNIN_REFERENCES": str(folder),
        }

    def has_python(self, script):
        (self.folder / "python3").write_text(script)
        (self.folder / "python3").chmod(0o755)

    def has_gpus(self, count):
        (self.folder / "gpus").write_text("81920 " * count)
        self.env |= {
            "STAND_IN_GPUS": str(self.folder / "gpus"),
            "LD_LIBRARY_PATH": str(ROOT / "build/tests/nvml"),
        }

    def has_reference(self, document):
        entry = document["fingerprints"] | {"about": document["parameters"]}
        (self.folder / "good.json").write_text(json.dumps({"schema": 1, "campaign": "a", "entries": [entry]}))

    def start(self, flags):
        command = [ROOT / "build/bin/burnin-worker", "training", *flags.split()]
        return subprocess.Popen(
            command, env=self.env, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )

    def finish(self, process):
        try:
            output = process.communicate(timeout=240)[0]
        finally:
            process.kill()
        print(output)
        document = json.loads(output.splitlines()[-1])
        assert process.returncode == EXIT_CODES[document["verdict"]]
        document["outcome"] = f"{document['verdict']}/{document['reason']}".rstrip("/")
        document["blamed"] = [
            (each["device"], int(each["details"]["step"]))
            for each in document.get("findings", [])
            if each["reason"] == "DataCorruption"
        ]
        return document

    def run(self, flags):
        return self.finish(self.start(flags))


@pytest.fixture
def worker(tmp_path):
    return Worker(tmp_path)
