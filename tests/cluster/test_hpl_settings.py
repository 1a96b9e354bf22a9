"""A campaign's HPL settings, all the way to real ranks."""

import os

from support.api import hpl

# As pasted from another system: indented, with CRLF, and reporting to a file.
DAT = "\r\n".join(
    f"  {line}"
    for line in ["", "two sizes $(HOME)", "HPL.out", 8, 2, "400 500  Ns", 1, 50, 0, 1, "{p}", 1, 16.0]
    + [1, 2, 1, 4, 1, 2, 1, 1, 1, 1, 1, 1, 2, 64, 0, 0, 1, 8]
)


def test_a_pasted_dat_runs_on_the_listed_cpus(api):
    cpus = [str(cpu) for cpu in sorted(os.sched_getaffinity(0), reverse=True)]
    test = hpl(1, dat=DAT.format(p=len(cpus)), affinity={"cpus": cpus}, mpirunOptions=["--tag-output"])
    api.start(nodes={"names": ["node1"], "resource": "none"}, tests=[test])

    assert api.finish(timeout=120)["phase"] == "Passed"
    [run] = api.results()["node1"]["runs"]
    assert run["parameters"]["n"] in ("400", "500")
    assert (run["parameters"]["nb"], run["parameters"]["rank0"]) == ("50", f"cpus {cpus[0]}")
