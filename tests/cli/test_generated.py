import shutil
import subprocess
import sys

import pytest

from support.common import ROOT, run

GENERATORS = [path.name for path in sorted(ROOT.glob("hack/*.py")) if "write_or_check(__" in path.read_text()]


@pytest.mark.parametrize("script", GENERATORS)
def test_generated_files_are_current(script):
    run(sys.executable, ROOT / "hack" / script, "--check")
    assert f"hack/{script}" in (ROOT / "hack/release.mk").read_text()


def test_a_changed_crd_makes_the_reference_stale(tmp_path):
    for folder in ("hack", "charts", "docs", "core/api"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "build").symlink_to(ROOT / "build")
    crd = tmp_path / "charts/gpu-burnin/crds/burninresults.yaml"
    crd.write_text(crd.read_text().replace("logExcerpt:", "logTail:"))
    command = [sys.executable, tmp_path / "hack/references.py"]
    done = subprocess.run([*command, "--check"], capture_output=True, text=True)

    assert (done.returncode, done.stderr) == (1, "stale: docs/reference/api.md; run `make generate`\n")
    run(*command)
    assert "`logTail`" in (tmp_path / "docs/reference/api.md").read_text()
