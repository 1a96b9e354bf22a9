"""The rdma test, with Debian's perftest on the kernel's Soft-RoCE."""

from vm.machine import devices_of, findings_of, verdict_of

# Soft-RoCE is too slow to be taken for a fabric, unless the campaign gives the pod RDMA.
RDMA = "rdma --devices 0 --needs-rdma --judged bandwidthLoopback,bandwidthLink"


def guid_of(machine, adapter):
    return machine.run(f"cat /sys/class/infiniband/{adapter}/node_guid").strip()


def start_indexed_job(pair, flags, before=""):
    arguments = f"{RDMA} --nodes 2 --job job --domain test --ssh-key /key {flags}"
    return [each.start(arguments, f"{before} JOB_COMPLETION_INDEX={i}") for i, each in enumerate(pair)]


def documents_of(jobs):
    return [job.document() for job in jobs]


def test_each_adapter_is_measured_in_loopback(node):
    document = node.work(RDMA)

    assert verdict_of(document) == "Passed"
    for name in ("rxe0", "rxe1"):
        device = devices_of(document)[name]
        assert device["uuid"] == guid_of(node, name)
        assert device["measurements"]["bandwidthLoopback"] > 0
        assert device["measurements"]["latencyLoopbackUs"] > 0
    assert document["ranges"]["bandwidthLoopback"][-1] == 2
    assert findings_of(document) == []


def test_a_port_that_is_down_from_the_start_is_named_and_fails_nothing(node):
    node.run("/opt/bin/ip link set eth3 down")

    document = node.work(RDMA)

    assert verdict_of(document) == "Passed"
    assert "rxe1 is down" in document["message"]
    assert document["measurements"]["adaptersTested"] == 1


def test_a_port_that_goes_down_in_loopback_is_not_the_adapters_fault(node):
    job = node.start(RDMA)
    job.await_output("ib_write_bw.*rxe1")
    node.run("/opt/bin/ip link set eth3 down")

    assert verdict_of(job.document()) == "Inconclusive/PortDown"


def test_a_gid_that_the_port_lacks_is_a_setting(node):
    document = node.work(f"{RDMA} --env NCCL_IB_GID_INDEX=9")

    assert verdict_of(document) == "Inconclusive/RdmaUnavailable"
    assert "NCCL_IB_GID_INDEX" in document["message"]


def test_a_limit_on_locked_memory_is_a_setting(node):
    node.run("echo tenant:x:7:7::/tmp:/bin/sh >>/etc/passwd; chmod 777 /tmp /dev/infiniband/*")

    # The job's words become the arguments of su's shell.
    document = node.work(RDMA, before='ulimit -l 16; su -p tenant -c \'exec "$0" "$@"\' --')

    assert verdict_of(document) == "Inconclusive/MemoryLockLimited"


def test_a_front_end_that_the_pod_cannot_open_is_skipped(node):
    assert verdict_of(node.work("rdma --devices 0", before="BURNIN_DEV=/tmp")) == "Inconclusive/NoAdapters"


def test_a_pair_measures_and_soaks_each_rail(pair):
    lead, other = documents_of(start_indexed_job(pair, "--soak 4s"))

    assert (verdict_of(lead), verdict_of(other)) == ("Passed", "Passed")
    assert lead["traits"] == {"transport": "RoCE", "adapters": "2 of 2: rxe0 rxe1"}
    for machine, document in zip(pair, (lead, other), strict=True):
        device = devices_of(document)["rxe1"]
        assert device["uuid"] == guid_of(machine, "rxe1")
        figures = device["measurements"]
        assert min(figures["bandwidthLink"], figures["latencyLinkUs"], figures["gigabytes"]) > 0
        assert figures["flaps"] == 0


def test_an_mpijobs_launcher_names_a_rail_that_is_slow_in_one_direction(pair):
    pair[0].run("/opt/bin/tc qdisc add dev eth3 root tbf rate 8mbit burst 16k limit 4m")
    nodes = [machine.start("node --devices 0 --ssh-key /key --ssh-port 2345") for machine in pair]

    document = pair[0].work(f"{RDMA} --hostfile /hostfile --ssh-key /key --ssh-port 2345 --soak 0s")

    assert verdict_of(document) == "Passed"
    rail, lowest, *_ = document["ranges"]["bandwidthLink"]
    assert rail == "rail 1 between " + " and ".join(f"rxe1 (GUID {guid_of(each, 'rxe1')})" for each in pair)
    # The filter lets 0.001 GB/s through, and a little more in a burst.
    assert 0 < lowest < 0.0015
    for node in documents_of(nodes):
        assert devices_of(node)["rxe1"]["measurements"]["bandwidthLink"] == lowest


def test_a_link_that_goes_down_in_the_soak_fails_and_is_named(pair):
    jobs = start_indexed_job(pair, "--soak 20s")
    jobs[0].await_output("--bidirectional")
    pair[1].run(f"until pidof ib_write_bw || [ -e {jobs[1].log}.done ]; do sleep 0.1; done")
    pair[1].run("/opt/bin/ip link set eth3 down")

    lead, other = documents_of(jobs)

    assert verdict_of(lead) == "Failed/LinkFailed"
    assert lead["message"].startswith("rail 1 between")
    assert all(guid_of(machine, "rxe1") in lead["message"] for machine in pair)
    # A finding would blame the launcher's node before isolation has had its say.
    assert findings_of(lead) == []
    assert devices_of(other)["rxe1"]["measurements"]["flaps"] == 1


def test_a_rail_whose_ends_cannot_find_each_other_is_named_and_fails_nothing(pair):
    pair[1].run("/opt/bin/tc qdisc add dev eth3 root pfifo limit 0")
    for machine in pair:
        machine.run("/opt/bin/ip neighbour flush dev eth3")

    lead, _ = documents_of(start_indexed_job(pair, "--soak 0s"))

    assert verdict_of(lead) == "Inconclusive/RdmaUnavailable"
    assert lead["message"].startswith("rail 1 between")


def test_a_port_that_only_the_partner_has_up_is_its_own_nodes_doubt(pair):
    pair[1].run("/opt/bin/ip link set eth2 down")

    lead, other = documents_of(start_indexed_job(pair, "--soak 0s"))

    assert (verdict_of(lead), verdict_of(other)) == ("Inconclusive/PartnerFailed", "Inconclusive/PortDown")
    assert "rxe0" in other["message"]


def test_such_a_port_is_only_named_where_some_rails_will_do(pair):
    pair[1].run("/opt/bin/ip link set eth2 down")

    lead, other = documents_of(start_indexed_job(pair, "--soak 0s --fabric some"))

    assert verdict_of(lead) == "Passed"
    assert lead["traits"]["adapters"] == "1 of 2: rxe1"
    assert f"on job-1.test, rxe0 (GUID {guid_of(pair[1], 'rxe0')}) is down from the start" in lead["message"]
    assert findings_of(other) == [("rxe0", "PortDown")]
