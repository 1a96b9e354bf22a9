import itertools

import pytest

from support import permissions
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
from support.common import eventually
from support.control_plane import ControlPlane
from support.fleet import Fleet
from support.operator import Operator


def pytest_addoption(parser):
    parser.addoption(
        "--spare-permissions", action="store_true", help="fail if the chart grants what no test used"
    )


def pytest_sessionfinish(session):
    config = session.config
    if not config.getoption("spare_permissions") or hasattr(config, "workerinput"):
        return
    logs = config._tmp_path_factory.getbasetemp().glob("**/plane[0-9]*/audit.log")
    if spare := permissions.granted() - permissions.used(logs):
        print(f"\nThe chart grants what the operator never used: {sorted(spare)}")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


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
