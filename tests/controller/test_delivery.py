"""A delivery with each of the common defects, from the campaign to its report."""

from support.fleet import label_of, node_of, reports

GUID = "0c42:a103:0016:054c"
MISCOMPARE = "numa1: read 0xfffe where 0xffff was written"


def inventory(node):
    memory = "1951" if node == "small" else "2015"
    odd = ["mlx5_1"] * (node == "old")
    adapters = {"28.39.1002": [name for name in ("mlx5_0", "mlx5_1") if name not in odd], "28.36.1010": odd}
    return [{"kind": "node", "values": {"board": "Acme X1", "memory": memory}}] + [
        {"kind": "adapter", "names": names, "values": {"firmware": firmware}}
        for firmware, names in adapters.items()
        if names
    ]


def behave(pod):
    node, test = node_of(pod), label_of(pod, "test")
    if test == "health":
        return reports("Passed", "Passed", inventory=inventory(node))
    if (test, node) == ("host", "dimm"):
        return reports("Failed", "MemoryMiscompare", message=MISCOMPARE)
    if test == "rdma":
        lowest = 24 if node == "slow" else 48
        return reports(
            "Passed",
            "Passed",
            ranges={"bandwidthLoopback": [f"mlx5_1 (GUID {GUID})", lowest, "mlx5_0", 48, 48, 2]},
        )
    return reports("Passed", "Passed")


def test_each_defect_is_named_in_a_sentence_and_in_the_report(api, fleet, operator, cli):
    fleet.add("small", "old", "dimm", "slow", *"abcd")
    fleet.behave = behave
    api.start(tests=[{"name": kind, kind: {}} for kind in ("health", "host", "rdma")])
    api.finish()

    sentences = {
        "small": ("Failed/MissingHardware", "small has 1951 GiB of memory; 7 peers have 2015 GiB"),
        "old": ("Passed/AllTestsPassed", "old has firmware 28.36.1010 on mlx5_1; 7 peers have 28.39.1002"),
        "dimm": ("Failed/MemoryMiscompare", MISCOMPARE),
        "slow": ("Failed/Slow", f"mlx5_1 (GUID {GUID})'s bandwidthLoopback 50.0% below the median of"),
    }
    verdicts, results = api.verdicts(), api.results()
    report = " ".join(cli.text("report", "burn", code=1).split())
    for node, (verdict, sentence) in sentences.items():
        assert verdicts[node] == verdict
        assert sentence in results[node]["message"]
        assert sentence in report
    assert results["a"]["message"] == "every test passed"
