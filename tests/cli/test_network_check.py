"""What the worker checks before it runs a tool. Folders play /dev and sysfs."""

import os
import shutil
import socket

import pytest
from cli.tools import verdict_of, work

COMMANDS = {
    "custom": ["--arg", "echo", "--arg", "OK", "--pass", "OK"],
    "hpl": [],
    "nccl": [],
    "node": ["--ssh-key", __file__],
}


def check(burnin, *needs, command="custom", **options):
    burnin.env = burnin.env | {"BURNIN_DEV": str(burnin.folder / "dev")}
    return work(burnin, command, "--devices", 0, *COMMANDS[command], *needs, **options)


def put(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_of_a_node_checks_first(burnin, command):
    document = check(burnin, "--needs-rdma", command=command)

    assert verdict_of(document) == "Inconclusive/RdmaUnavailable"
    assert "set pod.rdma.resource" in document["message"]


def test_an_mpijobs_launcher_needs_nothing_itself(burnin):
    put(burnin.folder / "hosts", "localhost slots=1\n")

    document = check(burnin, "--needs-rdma", "--hostfile", "hosts", "--ssh-key", __file__, command="nccl")

    assert document["reason"] == "SshUnavailable"


def test_rdma_needs_a_device_and_an_active_port(burnin):
    state = burnin.folder / "sys/class/infiniband/mlx5_0/ports/1/state"

    put(burnin.folder / "dev/infiniband/rdma_cm")
    assert "can open no device" in check(burnin, "--needs-rdma")["message"]
    put(burnin.folder / "dev/infiniband/uverbs0")
    assert "sees no RDMA port" in check(burnin, "--needs-rdma")["message"]
    put(state, "1: DOWN\n")
    assert "none of the pod's 1 RDMA ports is active" in check(burnin, "--needs-rdma")["message"]
    put(state, "4: ACTIVE\n")
    assert verdict_of(check(burnin, "--needs-rdma")) == "Passed"


def test_shared_memory_must_be_as_large_as_asked(burnin):
    (burnin.folder / "dev/shm").mkdir(parents=True)
    mebibytes = shutil.disk_usage(burnin.folder).total >> 20

    assert verdict_of(check(burnin, "--needs-shared-memory", f"{mebibytes}Mi")) == "Passed"
    assert check(burnin, "--needs-shared-memory", f"{mebibytes + 1}Mi")["reason"] == "SharedMemoryTooSmall"


def test_a_low_limit_on_locked_memory_is_refused(burnin):
    without_capability = ["setpriv", "--bounding-set=-ipc_lock"] if os.geteuid() == 0 else []

    document = check(
        burnin, "--needs-locked-memory", under=["prlimit", "--memlock=65536", *without_capability]
    )

    assert verdict_of(document) == "Inconclusive/MemoryLockLimited"
    assert "only 64 KiB of memory; set pod.lockMemory" in document["message"]


def test_the_capability_lifts_that_limit(burnin):
    with open("/proc/self/status") as status, open("/proc/self/uid_map") as users:
        capabilities = next(int(line.split()[1], 16) for line in status if line.startswith("CapEff"))
        if not capabilities >> 14 & 1 or users.read().split()[2] != str(2**32 - 1):
            pytest.skip("this process lacks IPC_LOCK")

    assert (
        verdict_of(check(burnin, "--needs-locked-memory", under=["prlimit", "--memlock=65536"])) == "Passed"
    )


def test_the_port_must_be_free(burnin):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        assert check(burnin, "--needs-port", port)["reason"] == "PortInUse"
    assert verdict_of(check(burnin, "--needs-port", port)) == "Passed"
