import json
import time

import pytest

from support.api import JOBS, MPIJOBS, PODS, SDC, SECRETS, SERVICES, hpl
from support.common import ROOT, eventually
from support.fleet import CORRUPTS, GPU, PASSES, RUNNING, label_of, leads, node_of, reports, run_groups, stuck

PASSED = "Passed/AllTestsPassed"
LOST = {"device": "gpu3", "reason": "GpuLost", "message": "Xid 79"}
LOSES_A_GPU = reports("Failed", "GpuLost", message="gpu3: Xid 79", findings=[LOST])
# The MPI Operator always binds :8080 on every interface, so only one can run at a time.
pytestmark = pytest.mark.xdist_group("mpi-operator")


@pytest.fixture(params=["Job", "MPIJob"])
def launcher(request, start_operator):
    """Campaigns leave the launcher at Auto, so the choice follows from what is installed."""
    if request.param == "MPIJob":
        request.getfixturevalue("mpi_controller")
    start_operator(start_grace="30s").wait_until_working()
    return request.param


def test_failed_nodes_leave_and_the_odd_one_gets_its_turn(api, fleet, launcher):
    fleet.add(*"abcd")
    run_groups(fleet, lambda pod: CORRUPTS if node_of(pod) == "b" else PASSES)
    # The launcher has to fit beside a worker that takes every core.
    api.start(tests=[SDC, hpl(2)], pod={"resources": {"requests": {"cpu": 64}}})
    api.finish()

    assert api.verdicts() == {"a": PASSED, "b": "Failed/DataCorruption", "c": PASSED, "d": PASSED}
    pairs = [group for group in fleet.runs() if len(group) == 2]
    assert len(pairs) == 2
    assert {node for pair in pairs for node in pair} == set("acd")
    grouped = [pod for pod in fleet.pods.values() if label_of(pod, "test") == "hpl"]
    owners = {pod["metadata"]["ownerReferences"][0]["kind"] for pod in grouped}
    assert owners == {"Job", launcher}
    with_gpus = [p for p in grouped if p["spec"]["containers"][0]["resources"].get("limits") == {GPU: "8"}]
    assert len({(label_of(pod, "run"), node_of(pod)) for pod in with_gpus}) == 4
    api.wait_until_clean()


def test_a_failed_group_blames_nobody(api, fleet, launcher):
    fleet.add("a", "b")
    run_groups(fleet, lambda pod: reports("Failed", "WrongResult", message="residual 3e7"))
    api.start(tests=[hpl(2)])

    assert api.finish()["phase"] == "Inconclusive"
    assert set(api.verdicts().values()) == {"Inconclusive/GroupFailed"}
    assert "residual 3e7" in api.results()["a"]["message"]
    assert api.results()["a"]["runs"][0]["partners"] == ["b"]
    assert api.quarantined() == {}
    api.wait_until_clean()


def test_a_node_that_reports_its_fault_after_the_launcher_has_failed_is_tainted_alone(api, fleet, launcher):
    fleet.add(*"abc")
    fleet.behave = lambda pod: reports("Inconclusive", "ToolFailed") if leads(pod) else RUNNING
    api.start(tests=[hpl(3)])
    # Both controllers have then acted on the failure, and must have left the other pods alone.
    eventually(lambda: any(job["status"].get("failed") for job in api.items(JOBS)))
    if launcher == "MPIJob":
        eventually(lambda: api.items(MPIJOBS)[0]["status"].get("completionTime"))
    faulty = eventually(lambda: [node_of(p) for p in api.items(PODS) if not leads(p) and node_of(p)])[0]
    fleet.on(**{faulty: LOSES_A_GPU})

    assert api.finish()["phase"] == "Failed"
    assert api.verdicts() == dict.fromkeys("abc", "Inconclusive/NotEnoughNodes") | {faulty: "Failed/GpuLost"}
    assert api.quarantined() == {faulty: "GpuLost"}
    for node, result in api.results().items():
        [finding] = result["findings"]
        if node == faulty:
            assert (finding["device"], finding["severity"]) == ("gpu3", "Fail")
        else:
            assert (finding["reason"], finding["severity"]) == ("PartnerFailed", "Warn")
            assert f"on {faulty}: gpu3: Xid 79" in finding["message"]
    api.wait_until_clean()


def test_the_first_pod_of_a_job_is_blamed_for_its_own_hardware(api, fleet, operator):
    fleet.add("a", "b")
    run_groups(fleet, lambda pod: reports("Failed", "WrongResult", findings=[LOST]))
    api.start(tests=[hpl(2)])
    api.finish()

    (first,) = {node_of(pod) for pod in fleet.pods.values() if leads(pod)}
    assert api.verdicts() == dict.fromkeys("ab", "Inconclusive/NotEnoughNodes") | {first: "Failed/GpuLost"}
    assert api.quarantined() == {first: "GpuLost"}


def test_a_job_gets_a_key_and_a_headless_service(api, fleet, operator):
    fleet.add("a", "b")
    fleet.hang()
    api.start(tests=[hpl(2)])
    name = eventually(lambda: api.items(JOBS))[0]["metadata"]["name"]

    assert api.get(f"{SERVICES}/{name}")["spec"]["clusterIP"] == "None"
    assert list(api.get(f"{SECRETS}/{name}")["data"]) == ["id_rsa"]


def test_campaigns_that_want_the_same_groups_do_not_deadlock(api, fleet, operator):
    fleet.add(*"abc")
    run_groups(fleet, lambda pod: PASSES)
    for name in ("one", "two"):
        api.start(name, tests=[SDC, hpl(2)], concurrency={"maxNodes": 2})

    assert [api.finish(name)["phase"] for name in ("one", "two")] == ["Passed", "Passed"]


def test_launcher_mpijob_covers_single_nodes(api, fleet, mpi_controller, operator):
    fleet.add("a", "b")
    fleet.on(b=CORRUPTS)
    api.start(launcher="MPIJob")
    api.finish()

    assert api.verdicts() == {"a": PASSED, "b": "Failed/DataCorruption"}
    for pod in fleet.pods.values():
        assert pod["metadata"]["labels"]["training.kubeflow.org/job-role"] == "launcher"
        assert "NVIDIA_VISIBLE_DEVICES" not in [
            entry["name"] for entry in pod["spec"]["containers"][0]["env"]
        ]


def test_a_single_nodes_mpijob_is_one_pod_that_watches_its_gpus(api, fleet, mpi_controller, operator):
    fleet.add("a")
    fleet.behave = lambda pod: LOSES_A_GPU if label_of(pod, "test") == "hpl" else PASSES
    api.start(launcher="MPIJob", tests=[{"name": "health", "health": {}}, SDC, hpl(1)])
    api.finish()

    assert api.quarantined() == {"a": "GpuLost"}
    containers = [pod["spec"]["containers"][0] for pod in fleet.pods.values()]
    assert [container["args"][0] for container in containers] == ["health", "sdc", "hpl"]
    for container in containers:
        # With a hostfile, the worker only launches.
        assert "--hostfile" not in container["args"]
        assert container["resources"]["limits"] == {GPU: "8"}


def test_launcher_mpijob_without_the_crd_is_inconclusive(api, fleet, operator):
    fleet.add("a")
    api.start(launcher="MPIJob")
    api.finish()

    assert api.verdicts() == {"a": "Inconclusive/WorkloadRefused"}
    assert "is the MPI Operator installed" in api.results()["a"]["message"]


def test_an_mpijob_without_its_controller_is_inconclusive(api, fleet, mpijob_crd, operator):
    fleet.add("a", "b")
    api.start(tests=[hpl(2)])
    api.finish()

    assert "is its controller running" in api.results()["a"]["message"]
    api.wait_until_clean()


def test_the_recorded_failure_of_an_mpijob_is_read(api, fleet, mpijob_crd, start_operator):
    recorded = ROOT.parent / "shared/mpijob/statuses.json"
    if not recorded.exists():
        pytest.skip("../shared is absent")
    start_operator(start_grace="1m")
    fleet.add("a", "b")
    api.start(tests=[hpl(2)], retries=0)
    name = eventually(lambda: api.items(MPIJOBS))[0]["metadata"]["name"]
    api.patch(f"{MPIJOBS}/{name}/status", {"status": json.loads(recorded.read_text())["deadlineExceeded"]})
    api.finish()

    assert set(api.verdicts().values()) == {"Inconclusive/JobFailed"}
    assert "DeadlineExceeded" in api.results()["a"]["message"]


def test_mpijobs_that_fill_the_quota_are_left_alone_while_they_pull(
    api, fleet, mpi_controller, start_operator, admit
):
    admit(4)
    fleet.add(*"abcd")
    fleet.behave = lambda pod: stuck("ContainerCreating", "")
    start_operator(start_grace="10s")
    api.start(tests=[hpl(2)])
    eventually(lambda: len(fleet.pods) == 4)
    time.sleep(4)
    assert {pod["metadata"]["uid"] for pod in api.items(PODS)} == fleet.pods.keys()
    assert len(fleet.pods) == 4
