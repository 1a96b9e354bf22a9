"""The real worker, stressapptest and fio on four nodes, each of which is shown a sysfs of its own."""

from support.api import on_cpus

PASSED = "Passed/AllTestsPassed"
NODES = [f"node{number}" for number in range(1, 5)]


def played_sysfs(folder, gibibytes, bios):
    for name, text in {
        "class/dmi/id/sys_vendor": "Acme",
        "class/dmi/id/product_name": "X1",
        "class/dmi/id/bios_version": bios,
        "devices/system/node/node0/cpulist": "0",
        "devices/system/node/node0/meminfo": f"Node 0 MemTotal: {gibibytes << 20} kB",
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + "\n")


def test_less_memory_other_firmware_and_a_miscompare_are_named(api, tmp_path):
    for node in NODES:
        played_sysfs(tmp_path / node, 1951 if node == "node1" else 2015, "1.1" if node == "node2" else "1.4")
    files = {f"f{i}": path for i, path in enumerate(tmp_path.glob("*/**/*")) if path.is_file()}
    items = [{"key": key, "path": str(path.relative_to(tmp_path))} for key, path in files.items()]
    sources = [f"--from-file={key}={path}" for key, path in files.items()]
    api.must_kubectl("create", "configmap", "sysfs", "-n", "gpu-burnin", *sources)
    pod = {
        "env": [
            {"name": "NODE", "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}},
            {"name": "BURNIN_SYSFS", "value": "/played/$(NODE)"},
        ],
        "volumes": [{"name": "sysfs", "configMap": {"name": "sysfs", "items": items}}],
        "volumeMounts": [{"name": "sysfs", "mountPath": "/played"}],
    }
    tests = [
        {"name": "health", "health": {}, "pod": pod},
        {"name": "rdma", "rdma": {}, "groups": {"sizes": [1, 2]}},
        {"name": "host", "host": {"duration": "5s", "memoryPercent": 1}},
    ]
    api.must_kubectl("delete", "burninnodes", "--all")
    try:
        api.start(nodes=on_cpus(*NODES), drill={"node": "node3", "fault": "host-memory"}, tests=tests)
        api.finish(timeout=300)
        verdicts, results = api.verdicts(), api.results()
    finally:
        api.must_kubectl("delete", "configmap", "sysfs", "-n", "gpu-burnin")
        # The played inventories must not become the past of these nodes.
        api.must_kubectl("delete", "burninnodes", "--all")

    assert verdicts == {
        "node1": "Failed/MissingHardware",
        "node2": PASSED,
        "node3": "Failed/MemoryMiscompare",
        "node4": PASSED,
    }
    assert "node1 has 1951 GiB of memory; 3 peers have 2015 GiB" in results["node1"]["message"]
    assert "node2 has BIOS 1.1; 3 peers have 1.4" in results["node2"]["message"]
    assert results["node3"]["drill"]
    assert results["node4"]["skipped"] == ["rdma"]
