"""What keeps the code's shape: its layers, and one place for each reason, default, label and kind."""

import re
import shutil
import subprocess
import sys

import pytest

from support.common import ROOT, run

FOLDERS = ("core", "kube", "workloads", "machine", "operator", "cli", "workload-images")
TABLE = ROOT / "core/api/reason_table.inc"
REASONS = re.findall(r"^REASON\((\w+)", TABLE.read_text(), re.MULTILINE)


def sources(*suffixes):
    paths = (path for folder in FOLDERS for path in (ROOT / folder).rglob("*") if path.suffix in suffixes)
    return {str(path.relative_to(ROOT)): path.read_text() for path in paths}


@pytest.mark.parametrize(
    ("files", "fault"),
    [
        ({"core/api/a.hpp": "core/kinds/b.hpp"}, "core/api/a.hpp may not include core/kinds/b.hpp"),
        ({"cli/a.cpp": "operator/b.hpp"}, "cli/a.cpp may not include operator/b.hpp"),
        ({"core/new/a.hpp": "core/api/b.hpp"}, "core/new has no place"),
        ({"cli/a/one.cpp": "cli/b/two.hpp", "cli/b/three.cpp": "cli/a/four.hpp"}, "include each other"),
        ({"kube/a.cpp": "kube/b.hpp", "kube/b.cpp": "kube/a.hpp"}, "include each other"),
    ],
)
def test_the_linter_finds_an_include_that_goes_the_wrong_way(tmp_path, files, fault):
    for name, included in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f'#include "{included}"\n')
    done = subprocess.run([sys.executable, ROOT / "hack/layers.py", tmp_path], capture_output=True, text=True)

    assert done.returncode == 1
    assert fault in done.stderr


def test_every_reason_in_the_table_is_given_and_every_one_given_is_in_it():
    cpp, python = "".join(sources(".cpp", ".hpp").values()), "".join(sources(".py").values())
    of_ranks = set(re.findall(r'(?:Obstacle\(\s*|"reason": |return )"([A-Z]\w+)"', python))
    # The operator makes these of the names of the worker's traits.
    of_traits = {"OddLinks", "OddPowerLimit"}

    assert set(re.findall(r"reasons::k(\w+)", cpp)) | of_ranks | of_traits == set(REASONS)
    assert re.findall(r'(?:Inconclusive\(|\.reason = |findings\.\w+\(|doubt\()\s*"[A-Z]\w+"', cpp) == []


def test_the_code_takes_every_default_from_the_chart():
    code = sources(".cpp", ".hpp")
    declared = set(re.findall(r" (k\w+) = ", code.pop("core/api/defaults.hpp")))

    assert set(re.findall(r"defaults::(k\w+)", "".join(code.values()))) == declared


def test_one_module_spells_the_labels_of_vendors_and_clouds():
    spelt = re.compile(r'"(nvidia\.com|amd\.com|cloud\.google\.com|node\.kubernetes\.io/instance)')
    places = {name for name, text in sources(".cpp", ".hpp").items() if spelt.search(text)}

    assert places == {
        "core/api/defaults.hpp",
        "core/campaign/model/vendors.cpp",
        "core/campaign/model/vendors.hpp",
    }


def test_a_kind_and_its_image_are_listed_only_in_the_crd_and_the_values(tmp_path):
    for folder in ("hack", "charts", "core/api", "core/kinds"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    chart = tmp_path / "charts/gpu-burnin"
    beside_health = "\n" + " " * 22
    schema = "disk: {type: object, properties: {passes: {type: integer, default: 7}}}"
    for name, old, new in [
        (
            "crds/burnincampaigns.yaml",
            f"{beside_health}health:",
            f"{beside_health}{schema}{beside_health}health:",
        ),
        ("crds/burnincampaigns.yaml", "[has(self.health),", "[has(self.disk), has(self.health),"),
        (
            "values.yaml",
            "images:\n",
            'images:\n  diskTest: {registry: "", repository: ours/disk, tag: "1"}\n',
        ),
    ]:
        (chart / name).write_text((chart / name).read_text().replace(old, new))
    run(sys.executable, tmp_path / "hack/constants.py")

    assert '{"disk", readDisk}' in (tmp_path / "core/kinds/kind_list.hpp").read_text()
    assert '"passes": 7' in (tmp_path / "core/kinds/kind_list.hpp").read_text()
    assert '"--disk-test-image", "ours/disk:1"' in (tmp_path / "core/api/defaults.hpp").read_text()
    assert "--disk-test-image=ours/disk:1" in run(ROOT / ".tools/bin/helm", "template", chart)
