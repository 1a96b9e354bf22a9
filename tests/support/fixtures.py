"""The fixtures of every suite that runs against the control plane."""

import itertools
import socket

import pytest

from support import dra, mpi_operator
from support.api import (
    CAMPAIGNS,
    EVENTS,
    JOBS,
    LEASE,
    LEDGER,
    MPIJOBS,
    NODES,
    PODS,
    QUOTAS,
    RECORDS,
    RESULTS,
    SCHEDULES,
    SECRETS,
    SERVICES,
)
from support.audit import Audit
from support.burnin import Cli
from support.common import NAMESPACE, eventually
from support.control_plane import ControlPlane
from support.fleet import Fleet
from support.operator import Operator


@pytest.fixture(scope="session")
def plane(tmp_path_factory):
    plane = ControlPlane(tmp_path_factory.mktemp("plane"))
    try:
        plane.start()
        yield plane
    finally:
        plane.stop()


@pytest.fixture
def api(plane):
    api = plane.api
    yield api
    for campaign in api.items(CAMPAIGNS):
        path = f"{CAMPAIGNS}/{campaign['metadata']['name']}"
        api.patch(path, {"metadata": {"finalizers": None}}, tolerate=[404])
    foreign_pods = "/api/v1/namespaces/default/pods"
    for path in (
        SCHEDULES,
        CAMPAIGNS,
        RESULTS,
        RECORDS,
        MPIJOBS,
        JOBS,
        PODS,
        foreign_pods,
        SECRETS,
        NODES,
        EVENTS,
        LEASE,
        LEDGER,
    ):
        api.delete(path, gracePeriodSeconds=0, propagationPolicy="Background")
    api.delete(SERVICES + "?labelSelector=gpuburnin.io/run")
    eventually(lambda: api.delete(PODS, gracePeriodSeconds=0) and not api.items(PODS))


@pytest.fixture
def fleet(api):
    fleet = Fleet(api)
    yield fleet
    fleet.stop()


@pytest.fixture
def cli(api, tmp_path):
    return Cli(api.kubeconfig, tmp_path)


@pytest.fixture
def audit(plane):
    return Audit(plane.audit_log)


@pytest.fixture
def start_operator(plane, api, audit, tmp_path):
    started = []
    numbers = itertools.count()

    def start(user=None, cluster=None, **flags):
        name = f"operator{next(numbers)}"
        user = user or {"token": plane.operator_token()}
        kubeconfig = plane.write_kubeconfig(tmp_path / f"{name}.kubeconfig", user, **(cluster or {}))
        started.append(Operator(kubeconfig, tmp_path / f"{name}.log", **flags))
        return started[-1]

    yield start
    for operator in started:
        operator.kill()
        print(operator.log())
    assert audit.schema_faults() == set()


@pytest.fixture
def operator(start_operator):
    operator = start_operator(priority_class="gpu-burnin-workload", check_priority_class="gpu-burnin-check")
    operator.wait_until_working()
    yield operator
    assert operator.process.poll() is None
    assert "cannot " not in "".join(line for line in operator.log().splitlines() if "is forbidden" in line)


@pytest.fixture
def admit(api):
    def set_quota(pods):
        api.create(QUOTAS, {"metadata": {"name": "few"}, "spec": {"hard": {"pods": str(pods)}}})
        eventually(lambda: api.get(f"{QUOTAS}/few").get("status", {}).get("used"))

    yield set_quota
    api.delete(QUOTAS)


@pytest.fixture
def mpijob_crd(api):
    api.must_kubectl("apply", "--server-side", "-f", mpi_operator.crd())
    api.wait_for_crds()
    yield
    api.must_kubectl("delete", "crd", mpi_operator.CRD_NAME)


@pytest.fixture
def mpi_controller(plane, mpijob_crd):
    program = mpi_operator.program()
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run this under hack/private-network.sh"
    plane.api.delete(f"/apis/coordination.k8s.io/v1/namespaces/{NAMESPACE}/leases/mpi-operator")
    plane.spawn(program, f"--kubeConfig={plane.api.kubeconfig}", f"--lock-namespace={NAMESPACE}")
    yield
    plane.kill(program)


@pytest.fixture
def driver(api):
    driver = dra.Driver(api)
    yield driver
    driver.close()
