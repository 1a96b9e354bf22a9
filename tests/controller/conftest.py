import pytest

from support import permissions
from support.fixtures import *  # noqa: F403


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
