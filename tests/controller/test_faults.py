"""The reference campaign ends the same whatever goes wrong. `make bench` runs the exhaustive cases."""

import contextlib
import itertools
import random
import signal
import threading
import time

import pytest

from support import reference
from support.api import JOBS, LEASE, NODES, PODS, SDC, SECRETS, SERVICES, hpl
from support.common import FAILED, eventually
from support.fleet import RUNNING, node_of
from support.reference import END_STATE, repeating
from support.saboteur import EXPIRED, HANG_UP, LOSE_REPLY, Saboteur

WRITE_FAULTS = [409, 410, 429, 500, LOSE_REPLY]
WATCH_FAULTS = [HANG_UP, EXPIRED, 0.5]
# An undisturbed run makes fewer.
MOST_WRITES = 240
exhaustive = pytest.mark.exhaustive


class Stage:
    """Keeps an operator running behind a saboteur, as a Deployment would."""

    def __init__(self, plane, api, fleet, start_operator):
        self.api, self.fleet = api, fleet
        self.saboteur = Saboteur(plane)
        self.flags = {
            "cluster": {"server": self.saboteur.server},
            "start_grace": "5m",
            "quarantine_budget": reference.BUDGET,
        }
        self.start_operator = lambda: start_operator(**self.flags)
        self.operator = None
        self.chance = random.Random(1)

    def revive(self):
        if self.operator is None or self.operator.process.poll() is not None:
            self.api.delete(LEASE)
            self.operator = self.start_operator()

    def kill(self):
        self.operator.kill()

    def sometimes(self, share, faults):
        return lambda: self.chance.choice(faults) if self.chance.random() < share else None

    def play(self, disturbance=None):
        self.revive()
        with repeating(self.revive, 0.05):
            return reference.play(self.api, self.fleet, disturbance or contextlib.nullcontext())

    def once_groups_run(self, action):
        """A disturbance."""

        @contextlib.contextmanager
        def disturbance():
            eventually(lambda: any(len(nodes) == 2 for nodes in self.fleet.runs()))
            action()
            yield

        return disturbance()


@pytest.fixture
def stage(plane, api, fleet, start_operator):
    stage = Stage(plane, api, fleet, start_operator)
    yield stage
    stage.saboteur.close()


@contextlib.contextmanager
def another_controller(api):
    """Keeps replacing a taint of its own on every node, and finds the last one still there."""
    key, counter, last = "example.com/turn", itertools.count(), {}

    def change(name, value):
        node = api.node(name)
        taints = node["spec"]["taints"]
        assert [taint["value"] for taint in taints if taint["key"] == key] == last.get(name, [])
        taints = [taint for taint in taints if taint["key"] != key]
        taints += [{"key": key, "value": each, "effect": "PreferNoSchedule"} for each in value]
        patch = {
            "metadata": {"resourceVersion": node["metadata"]["resourceVersion"]},
            "spec": {"taints": taints},
        }
        if landed := api.patch(f"{NODES}/{name}", patch, tolerate=[409]):
            last[name] = value
        return landed

    with repeating(lambda: [change(name, [str(next(counter))]) for name in "abcde"], 0.2):
        yield
    eventually(lambda: all(change(name, []) for name in "abcde"))


def test_a_share_of_every_fault_at_once(api, stage):
    stage.saboteur.on_write = stage.sometimes(0.15, [*WRITE_FAULTS, stage.kill])
    stage.saboteur.on_event = stage.sometimes(0.03, WATCH_FAULTS)

    assert stage.play(another_controller(api)) == END_STATE
    assert stage.saboteur.faults > 15


def test_a_job_gets_its_service_and_key_past_a_quotas_conflicts(api, fleet, stage):
    conflicts = {SERVICES: 409, SECRETS: 409}
    stage.saboteur.on_write = lambda: conflicts.pop(stage.saboteur.path, None)
    fleet.add("a", "b")
    fleet.hang()
    stage.revive()
    api.start(tests=[hpl(2)], launcher="Job")
    [job] = eventually(lambda: api.items(JOBS))

    assert conflicts == {}
    assert {f"{path}/{job['metadata']['name']}" for path in (SERVICES, SECRETS)} <= set(api.leftovers())


@exhaustive
def test_undisturbed(stage):
    assert stage.play() == END_STATE
    assert stage.saboteur.writes < MOST_WRITES


@exhaustive
def test_a_kill_after_a_third_of_the_writes(stage):
    stage.saboteur.on_write = stage.sometimes(1 / 3, [stage.kill])

    assert stage.play() == END_STATE


@exhaustive
@pytest.mark.parametrize("number", range(1, MOST_WRITES))
def test_one_kill_after_write(stage, number):
    stage.saboteur.on_write = lambda: stage.kill if stage.saboteur.writes == number else None

    assert stage.play() == END_STATE


@exhaustive
@pytest.mark.parametrize("fault", WRITE_FAULTS)
def test_a_third_of_the_writes_meet(stage, fault):
    stage.saboteur.on_write = stage.sometimes(1 / 3, [fault])

    assert stage.play() == END_STATE


@exhaustive
@pytest.mark.parametrize("fault", WATCH_FAULTS, ids=["a hang-up", "a 410", "a delay"])
def test_a_fifth_of_the_watch_events_meet(stage, fault):
    stage.saboteur.on_event = stage.sometimes(1 / 5, [fault])

    assert stage.play() == END_STATE


@exhaustive
def test_an_api_server_restart(plane, stage):
    def restart():
        plane.kill("kube-apiserver")
        plane.start_api_server()

    stage.flags["lease_duration"] = "5m"

    assert stage.play(stage.once_groups_run(restart)) == END_STATE


@exhaustive
def test_a_rotated_token(plane, api, stage, tmp_path):
    token_file = tmp_path / "token"

    def issue(name):
        api.create(SECRETS, {"metadata": {"name": name}})
        token_file.write_text(plane.operator_token(bound_to=name))

    def rotate():
        issue("second")
        api.delete(f"{SECRETS}/first")
        # The API server remembers a token for 10 seconds.
        api.edit(suspend=True)
        time.sleep(11)
        api.edit(suspend=False)

    issue("first")
    stage.flags["user"] = {"tokenFile": str(token_file)}

    assert stage.play(stage.once_groups_run(rotate)) == END_STATE


@exhaustive
def test_a_leader_that_stalls_and_wakes_up_deposed(stage):
    def stall():
        old = stage.operator
        old.process.send_signal(signal.SIGSTOP)
        stage.operator = stage.start_operator().wait_until_working()
        threading.Timer(1, old.process.send_signal, [signal.SIGCONT]).start()
        assert old.process.wait(60) == 1

    stage.flags["lease_duration"] = "6s"

    assert stage.play(stage.once_groups_run(stall)) == END_STATE


@exhaustive
def test_deleted_pods(api, stage):
    def delete_one():
        running = [pod for pod in api.items(PODS) if pod["status"]["phase"] == "Running"]
        if running and stage.chance.random() < 0.2:
            api.delete(f"{PODS}/{stage.chance.choice(running)['metadata']['name']}", gracePeriodSeconds=0)

    assert stage.play(repeating(delete_one, 0.1)) == END_STATE


@exhaustive
def test_spec_edits(api, stage):
    edits = itertools.cycle(
        [
            {"suspend": True},
            {"suspend": False},
            {"concurrency": {"maxNodes": 2}},
            {"deadline": "9h"},
            {"concurrency": None},
        ]
    )

    assert stage.play(repeating(lambda: api.edit(**next(edits)), 1)) == END_STATE


def test_a_node_made_again_under_its_name_answers_for_nothing(api, fleet, operator):
    fleet.add("a", "b")
    fleet.hang()
    api.start(tests=[SDC])
    eventually(lambda: len(api.running()) == 2)
    operator.process.send_signal(signal.SIGSTOP)
    reference.play_faults(api, fleet, "a")
    eventually(
        lambda: all(pod["status"]["phase"] != RUNNING["phase"] for pod in api.items(PODS) if node_of(pod))
    )
    api.delete(f"{NODES}/a")
    fleet.add("a")
    operator.process.send_signal(signal.SIGCONT)

    assert api.finish()["summary"]["passed"] == 1
    assert api.tainted(FAILED) == {}
    assert api.history("a") == []
    api.wait_until_clean()
