import base64
import json
import signal
import subprocess
import sys

import pytest

from support.api import LEASE, NODES, SDC
from support.common import TESTING, eventually
from support.control_plane import issue_certificate
from support.fleet import CORRUPTS
from support.operator import PROGRAM
from support.proxy import Proxy

NODE_LISTS = 'gpuburnin_operator_lists_total{resource="nodes"}'


@pytest.fixture
def proxy(plane):
    proxy = Proxy(plane.port)
    yield proxy
    proxy.close()


def assert_works(api, fleet, name="burn"):
    fleet.add(name)
    api.start(name, nodes={"names": [name]})
    assert api.finish(name)["phase"] == "Passed"


def test_a_client_certificate_in_place(plane, api, fleet, start_operator):
    def encoded(name):
        return base64.b64encode((plane.folder / name).read_bytes()).decode()

    start_operator(
        {"client-certificate-data": encoded("admin.crt"), "client-key-data": encoded("admin.key")},
        {"certificate-authority-data": encoded("ca.crt"), "tls-server-name": "api.test"},
    )
    assert_works(api, fleet)


def test_a_token_file_is_read_again(plane, api, fleet, start_operator, tmp_path):
    (tmp_path / "token").write_text("expired")
    operator = start_operator({"tokenFile": "token"})
    eventually(lambda: "Unauthorized" in operator.log())
    assert operator.fetch("/readyz").status_code == 503

    (tmp_path / "token").write_text(plane.operator_token() + "\r\n")

    assert_works(api, fleet)
    assert operator.fetch("/readyz").status_code == 200


def exec_user(folder, statuses):
    """A plugin that gives each of `statuses` in turn, the last for ever, and counts its runs."""
    script = (
        "import json, os, sys\n"
        "info = json.loads(os.environ['KUBERNETES_EXEC_INFO'])\n"
        "with open(os.environ['RUNS'], 'a') as runs:\n"
        "    turn = min(runs.tell(), len(sys.argv) - 2)\n"
        "    runs.write('.')\n"
        "print(json.dumps(info | {'status': json.loads(sys.argv[1 + turn])}))\n"
    )
    return {
        "exec": {
            "apiVersion": "client.authentication.k8s.io/v1",
            "command": sys.executable,
            "args": ["-c", script, *map(json.dumps, statuses)],
            "env": [{"name": "RUNS", "value": str(folder / "runs")}],
        }
    }


def test_an_exec_plugin_runs_again_after_a_401_and_at_expiry(plane, api, fleet, start_operator, tmp_path):
    statuses = [
        {"token": "revoked"},
        {"token": plane.operator_token(), "expirationTimestamp": "2020-01-01T00:00:00.5+01:00"},
        {
            "clientCertificateData": (plane.folder / "admin.crt").read_text(),
            "clientKeyData": (plane.folder / "admin.key").read_text(),
        },
    ]
    start_operator(exec_user(tmp_path, statuses))

    assert_works(api, fleet)
    assert (tmp_path / "runs").read_text() == "..."


def test_a_failing_exec_plugin_is_named(start_operator):
    operator = start_operator({"exec": {"command": "false"}})

    eventually(lambda: "exec plugin false failed: it exited with 1" in operator.log())


def test_a_server_with_another_authority_or_name_is_refused(api, start_operator, tmp_path):
    issue_certificate(tmp_path, "other", "/CN=other", authority=None)
    distrusting = start_operator(cluster={"certificate-authority": "other.crt"})
    misnamed = start_operator(cluster={"tls-server-name": "other.test"})

    eventually(lambda: "unable to get local issuer certificate" in distrusting.log())
    eventually(lambda: "hostname mismatch" in misnamed.log())
    assert api.get(LEASE) is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "No such file"),
        ("", "not a YAML mapping"),
        ("a: [", "line 1"),
        ("clusters: []", "no current-context"),
        ("current-context: gone", "no context named 'gone'"),
    ],
)
def test_a_bad_kubeconfig_is_named(tmp_path, text, cause):
    path = tmp_path / "config"
    if text is not None:
        path.write_text(text)
    done = subprocess.run([PROGRAM, "--kubeconfig", path], capture_output=True, text=True, timeout=60)

    assert done.returncode == 2
    assert str(path) in done.stderr
    assert cause in done.stderr


def test_lists_are_paged(api, fleet, start_operator):
    fleet.add(*(f"n{i:03}" for i in range(250)), unschedulable=True)
    start_operator()
    api.start()

    assert api.finish()["summary"]["untested"] == 250


def test_closed_watches_resume_without_a_list(api, fleet, start_operator, proxy):
    operator = start_operator(cluster={"server": proxy.server}).wait_until_working()
    proxy.cut()

    assert_works(api, fleet)
    assert operator.metrics()[NODE_LISTS] == 1


def test_silent_watches_are_dropped(api, fleet, start_operator, proxy):
    operator = start_operator(cluster={"server": proxy.server}, watch_timeout="2s").wait_until_working()
    proxy.silence()

    assert_works(api, fleet)
    assert "timed out" in operator.log()


def test_a_stalled_watch_neither_fails_a_node_nor_loses_a_report(api, fleet, start_operator, proxy):
    fleet.add("recovers", offered=7)
    fleet.add("corrupts")
    fleet.hang()
    flags = {"watch_timeout": "10m", "lease_duration": "10m", "device_grace": "10s"}
    start_operator(cluster={"server": proxy.server}, **flags).wait_until_working()
    # No writer has connected yet, so these are the watches and the lease.
    watches = list(proxy.sockets)
    api.start(tests=[SDC | {"timeout": "2s"}])
    eventually(lambda: "startTime" in api.results().get("corrupts", {}).get("current", {}))
    eventually(lambda: "recovers" in api.tainted(TESTING))
    proxy.silenced.update(watches)
    fleet.offer("recovers", 8)
    fleet.on(corrupts=CORRUPTS)

    eventually(lambda: api.quarantined() == {"corrupts": "DataCorruption"})
    eventually(lambda: api.results()["recovers"].get("runsStarted"))


def test_an_expired_watch_lists_again_and_infers_deletions(plane, api, fleet, start_operator, proxy):
    fleet.add("doomed", "kept")
    operator = start_operator(cluster={"server": proxy.server}, lease_duration="10m").wait_until_working()
    proxy.refusing = True
    proxy.cut()
    api.delete(f"{NODES}/doomed")
    # A restarted server knows no history, and answers an old version with 410.
    plane.kill("kube-apiserver")
    plane.start_api_server()
    api.items(NODES)
    proxy.refusing = False

    eventually(lambda: operator.metrics()[NODE_LISTS] > 1)
    api.start()
    api.finish(timeout=180)
    assert list(api.results()) == ["kept"]


def test_sigterm_hands_the_lease_to_the_standby(api, fleet, start_operator):
    leader = start_operator(lease_duration="10m").wait_until_working()
    standby = start_operator()
    eventually(lambda: standby.fetch("/readyz").ok)
    assert [each.metrics()["gpuburnin_operator_leader"] for each in (leader, standby)] == [1, 0]
    assert_works(api, fleet, "first")
    assert standby.writes() == 0

    leader.process.terminate()

    assert leader.process.wait(60) == 0
    assert_works(api, fleet, "second")


def test_a_leader_that_wakes_up_deposed_exits(api, fleet, start_operator):
    leader = start_operator(lease_duration="4s").wait_until_working()
    leader.process.send_signal(signal.SIGSTOP)
    start_operator().wait_until_working()
    assert_works(api, fleet)

    leader.process.send_signal(signal.SIGCONT)

    assert leader.process.wait(60) == 1
    assert "lease lost" in leader.log()


def test_sigterm_ends_it_while_the_server_is_silent(start_operator, proxy):
    operator = start_operator(cluster={"server": proxy.server}).wait_until_working()
    proxy.refusing = True
    proxy.silence()
    operator.process.terminate()

    assert operator.process.wait(25) == 0
