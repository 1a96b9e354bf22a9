"""Two machines, booted once. eth1 joins them for TCP, and eth2 and eth3 carry the rails rxe0 and rxe1."""

import socket

import pytest
from vm import boot_files
from vm.machine import Machine

HOSTS = {"job-0.test": "10.0.1.1", "job-1.test": "10.0.1.2"}


def connect(machine, number):
    machine.read_until(b"booted\n")
    machine.run("/opt/bin/ip link set lo up")
    for cable in (1, 2, 3):
        machine.run(f"/opt/bin/ip address add 10.0.{cable}.{number}/24 dev eth{cable}")
        machine.run(f"/opt/bin/ip link set eth{cable} mtu 4200 up")
    machine.run("rdma link add rxe0 type rxe netdev eth2; rdma link add rxe1 type rxe netdev eth3")


@pytest.fixture(scope="session")
def booted(tmp_path_factory):
    files = boot_files.make(tmp_path_factory.mktemp("boot"), HOSTS)
    cables = [socket.socketpair() for _ in range(3)]
    machines = [Machine(*files, side + 1, [cable[side] for cable in cables]) for side in (0, 1)]
    try:
        for number, machine in enumerate(machines, 1):
            connect(machine, number)
        yield machines
    finally:
        for machine in machines:
            machine.stop()
        for cable in cables:
            for end in cable:
                end.close()


@pytest.fixture
def pair(booted):
    """Both machines, with every rail up and at full speed."""
    for machine in booted:
        machine.run(
            """for rail in 0 1; do
                 /opt/bin/ip link set eth$((rail + 2)) up
                 /opt/bin/tc qdisc del dev eth$((rail + 2)) root || true
                 until grep -q ACTIVE /sys/class/infiniband/rxe$rail/ports/1/state; do sleep 0.1; done
               done"""
        )
    return booted


@pytest.fixture
def node(pair):
    return pair[0]
