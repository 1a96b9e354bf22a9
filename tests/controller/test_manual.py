"""Follows the manual through an acceptance, with its own manifest and commands."""

import os
import subprocess

from support import manual
from support.common import PENDING, ROOT
from support.fleet import CORRUPTS, reports
from support.hall import PRODUCT, RACK, Hall

ACCEPTING, FAILURES, INSTALL, REPORTS = (
    ROOT / f"docs/{name}.md" for name in ("accepting", "failures", "install", "reports")
)


class WholeHall(Hall):
    def outcome(self, pod, node, group):
        kind = pod["spec"]["containers"][0]["args"][0]
        if figures := {"host": {"seconds": 60}, "training": {"stepTimeMs": 513}}.get(kind):
            return reports("Passed", "Passed", measurements=figures)
        return super().outcome(pod, node, group)


def follow(cli, page, *starts, code=0):
    """Runs the page's commands that start in one of these ways."""
    chosen = [words[1:] for words in manual.commands(page) if " ".join(words).startswith(starts)]
    assert len(chosen) >= len(starts)
    return [cli.text(*arguments, code=code) for arguments in chosen]


def test_a_reader_accepts_a_cluster_and_sees_what_the_manual_shows(api, fleet, operator, cli):
    hall = WholeHall(api, fleet)
    for number in range(1, 9):
        labels = {"example.com/hall": "b", RACK: f"r{(number + 3) // 4}", "nvidia.com/gpu.product": PRODUCT}
        fleet.add(f"gpu-{number}", labels=labels)
    hall.corrupt = {"gpu-3": "gpu3: known-fp64, seed 7: row 32, column 120 is wrong"}
    hall.slow = {"gpu-6"}
    hall.parts = {"gpu-6": {"vbios": "96.00.30"}}
    manifest = manual.blocks(ACCEPTING, "yaml")[0]
    (cli.folder / "hall-b.yaml").write_text(manifest)

    follow(cli, ACCEPTING, "burnin plan")
    api.must_kubectl("apply", "-f", "-", stdin=manifest)
    follow(cli, ACCEPTING, "burnin status hall-b --watch", code=1)
    assert api.quarantined() == {"gpu-3": "DataCorruption", "gpu-6": "Slow"}
    for line, shown in manual.transcripts(ACCEPTING) + manual.transcripts(FAILURES):
        printed = cli.call(*line.split()[1:])[1]
        assert manual.lines_missing(shown, printed) == [], printed
    follow(cli, ACCEPTING, "burnin explain", "burnin report", code=1)
    follow(cli, FAILURES, "burnin report", code=1)
    follow(cli, ACCEPTING, "burnin evidence")
    assert (cli.folder / "evidence-gpu-3.tar.gz").exists()

    hall.corrupt, hall.slow, hall.swapped = {}, set(), {"gpu-3": [3]}
    follow(cli, ACCEPTING, "burnin retest")
    follow(cli, FAILURES, "burnin retest gpu-6 --campaign")
    follow(cli, ACCEPTING, "burnin report")
    assert "PASSED" in follow(cli, REPORTS, "burnin logs")[0]
    assert (api.quarantined(), api.tainted(PENDING)) == ({}, {})


def test_the_last_clean_up_leaves_no_mark_on_any_node(api, fleet, start_operator, tmp_path):
    operator = start_operator()
    fleet.add("gpu-1", "gpu-17", "gpu-2")
    fleet.on(**{"gpu-17": CORRUPTS})
    api.start(nodes={"names": ["gpu-17", "gpu-2"], "holdUntilPassed": True})
    api.finish()
    operator.kill()
    assert (api.quarantined().keys(), api.tainted(PENDING).keys()) == ({"gpu-17"}, {"gpu-17"})

    lines = [line for line in manual.blocks(INSTALL, "sh")[-1].splitlines() if " node" in line]
    env = os.environ | {"KUBECONFIG": str(api.kubeconfig), "HOME": str(tmp_path)}
    subprocess.run(["bash", "-c", "\n".join(lines)], env=env, check=True)

    failed = api.node("gpu-17")
    assert "BurnInPassed" not in str(failed["status"])
    for node in (failed, api.node("gpu-2")):
        marks = [node["spec"], node["metadata"]["labels"], node["metadata"].get("annotations")]
        assert "gpuburnin.io" not in str(marks)
