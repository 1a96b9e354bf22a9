"""The cross-compiled .deb."""

import json

from cli.campaigns import on_cpus, verdicts

from support.common import PROGRAMS, ROOT, run


def test_the_package_names_its_needs_and_runs_a_campaign(target, tmp_path):
    run("cpack", "--config", target.build / "CPackConfig.cmake", "-B", tmp_path)
    [package] = tmp_path.glob(f"gpu-burnin_*_{target.arch}.deb")
    needs = {each.split()[0] for each in run("dpkg-deb", "--field", package, "Depends").split(",")}
    assert {"libc6", "libstdc++6", "libssl3", "libopenblas0"} <= needs
    assert not [each for each in needs if each.endswith("-cross")]

    run("dpkg-deb", "--extract", package, tmp_path / "root")
    prefix = tmp_path / "root/usr"
    assert str(ROOT) not in run("readelf", "--dynamic", *prefix.glob("lib/burnin/*/*"))
    completion = (prefix / "share/bash-completion/completions/burnin").read_text()
    assert completion == run(PROGRAMS / "burnin", "completion", "bash")

    burnin, worker = (target.emulated(prefix / "bin" / name) for name in ("burnin", "burnin-worker"))
    campaign = on_cpus(tests=[{"name": "sdc", "sdc": {"duration": "1s", "kernels": ["integer"]}}])
    outcome = run(burnin, "run", "-", "--worker", worker, "-o", "json", input=json.dumps(campaign))
    assert verdicts(json.loads(outcome))[0] == "Passed/AllTestsPassed"
