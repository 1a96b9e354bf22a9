"""What a user installs, run from outside the checkout."""

import json
import re

import pytest
from cli.campaigns import on_cpus, verdicts

from support.common import BUILD, CHART, PROGRAMS, ROOT, run
from support.operator import PROGRAM


def from_cmake(folder):
    run("cmake", "--install", BUILD, "--prefix", folder / "with space")
    return folder / "with space"


def from_deb(folder):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    [package] = folder.glob("gpu-burnin_*.deb")
    needs = {each.split()[0] for each in run("dpkg-deb", "--field", package, "Depends").split(",")}
    assert {"libc6", "libssl3", "libopenblas0"} <= needs
    run("dpkg-deb", "--extract", package, folder / "root")
    return folder / "root/usr"


def rendered(chart):
    return run(
        "helm", "template", chart, "--include-crds", "--set=alerts.enabled=true,dashboards.enabled=true"
    )


@pytest.mark.parametrize("install", [from_cmake, from_deb])
def test_an_installation_works_on_its_own(burnin, tmp_path, install):
    prefix = install(tmp_path)
    burnin.program = prefix / "bin/kubectl-burnin"
    burnin.env = {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path)}

    assert verdicts(burnin.outcome(on_cpus()))[0] == "Passed/AllTestsPassed"
    run(prefix / "bin/burnin", "plan", "--nodes=4", prefix / "share/gpu-burnin/examples/acceptance.yaml")
    worker = run(prefix / "bin/burnin-worker", "sdc", "--backend=cpu", "--duration=100ms")
    assert json.loads(worker.splitlines()[-1])["verdict"] == "Passed"
    assert str(ROOT) not in run("readelf", "--dynamic", *prefix.glob("lib/burnin/*/*"))
    assert rendered(prefix / "share/gpu-burnin/chart") == rendered(CHART)
    completion = run(prefix / "bin/burnin", "completion", "bash")
    assert (prefix / "share/bash-completion/completions/burnin").read_text() == completion
    assert run(prefix / "bin/kubectl_complete-burnin", "doc").startswith("doctor")
    assert "Apache License" in (prefix / "share/doc/gpu-burnin/copyright").read_text()


def test_the_packaged_chart_is_the_checkouts_and_has_the_programs_version(tmp_path):
    run("helm", "package", CHART, "--destination", tmp_path)
    version = run(PROGRAMS / "burnin", "--version").strip()

    assert rendered(tmp_path / f"gpu-burnin-{version}.tgz") == rendered(CHART)


def test_the_times_to_live_reach_the_operator():
    text = run("helm", "template", CHART, "--set=campaignTTL=3h,recordTTL=5h")
    flags = re.findall(r"--\w+-ttl=\S+", text)

    assert set(flags) == {"--campaign-ttl=3h", "--record-ttl=5h"}
    assert all(flag.partition("=")[0] in run(PROGRAM, "--help") for flag in flags)


def test_one_value_moves_our_images_and_leaves_nvidias():
    text = run("helm", "template", CHART, "--set=registry=registry.test/team")
    images = re.findall(r'image(?:=|: ")([^\s"]+)', text)

    assert {image.rsplit("/", 1)[0] for image in images if not image.startswith("nvcr.io/nvidia/")} == {
        "registry.test/team/gpu-burnin"
    }
    assert sum(image.startswith("nvcr.io/nvidia/") for image in images) == 2
