import email.utils
import json
import re
import shutil
import subprocess
import time

import pytest
import yaml

from support.api import CAMPAIGNS, CONFIGMAPS, LEASE
from support.common import CHART, NAMESPACE, ROOT, eventually, free_port, run
from support.control_plane import issue_certificate
from support.fleet import CORRUPTS, RUNNING, reports
from support.operator import PROGRAM
from support.receiver import ENDLESS, SILENCE, Receiver

STATE = CONFIGMAPS + "?labelSelector=gpuburnin.io/webhook"
SIGNED = ["webhook.url=https://hooks.test/burn", "webhook.secret.name=hook"]


def helm_template(*settings):
    return ["helm", "template", "gpu-burnin", CHART, "-n", NAMESPACE, *(f"--set={s}" for s in settings)]


@pytest.fixture(scope="module")
def role():
    return run(*helm_template(*SIGNED), "--show-only=templates/webhook.yaml")


@pytest.fixture
def listen(api, role):
    """Starts a receiver. The operator has the permissions that the chart gives it for a webhook."""
    receivers = []

    def start(certificate=None, **how):
        receivers.append(Receiver(certificate, **how))
        return receivers[-1]

    api.must_kubectl("apply", "-f", "-", stdin=role)
    yield start
    for receiver in receivers:
        receiver.close()
    api.must_kubectl("delete", "--ignore-not-found", "-f", "-", stdin=role)
    api.delete(STATE)


@pytest.fixture
def system_trusts_us(plane, tmp_path, monkeypatch):
    """As the operator's image finds its authorities: in a folder, by their hashes."""
    shutil.copy(plane.folder / "ca.crt", tmp_path)
    run("openssl", "rehash", tmp_path)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    monkeypatch.setenv("SSL_CERT_FILE", "/dev/null")


def attempts(operator, outcome):
    return operator.metrics().get(f'gpuburnin_webhook_attempts_total{{outcome="{outcome}"}}', 0)


def gist(event):
    return event.get("node", event["campaign"]), event.get("verdict") or event["phase"]


def is_signed(request, key):
    """By the manual's own example."""
    example = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/webhook.md").read_text(), re.DOTALL)[1], example)
    return example["is_genuine"](key, request.headers, request.body)


def end_at_once(api, name="burn"):
    """It selects no node, and so has one event."""
    api.start(name)
    api.finish(name)


def test_events_are_signed_over_tls_and_a_restart_repeats_none(
    plane, api, fleet, listen, start_operator, tmp_path
):
    receiver = listen(plane.folder / "server")
    key = tmp_path / "key"
    key.write_text("first key\n")
    flags = {"webhook_url": receiver.url, "webhook_key_file": key, "webhook_ca_file": plane.folder / "ca.crt"}
    first = start_operator(**flags)
    fleet.add("a", "b", "c")
    fleet.on(a=RUNNING, b=CORRUPTS, c=RUNNING)
    uid = api.start()["metadata"]["uid"]
    eventually(lambda: receiver.requests and not api.items(STATE + "=outbox"))
    first.kill()
    api.delete(LEASE)
    second = start_operator(**flags)
    fleet.on(c=RUNNING)
    eventually(lambda: len(receiver.requests) >= 2)
    key.write_text("second key")
    fleet.on()
    status = api.finish()
    eventually(lambda: not api.get(f"{CAMPAIGNS}/burn")["metadata"].get("finalizers"))
    eventually(lambda: not api.items(STATE))

    events = receiver.events()
    assert [*map(gist, events)] == [("b", "Failed"), ("a", "Passed"), ("c", "Passed"), ("burn", "Failed")]
    assert len({event["id"] for event in events}) == 4
    for request, secret in zip(receiver.requests, [b"first key"] * 2 + [b"second key"] * 2, strict=True):
        assert is_signed(request, secret)
        assert not is_signed(request, b"another key")
        assert (request.method, request.path) == ("POST", "/hook/s3cret?team=a%20b")
        assert request.headers["Content-Type"] == "application/json"
        assert request.headers["Burnin-Id"] == request.event["id"]
    cause = {"reason": "DataCorruption", "message": api.results()["b"]["message"]}
    verdict = {"type": "node.verdict", "campaignUID": uid, "drill": False, "schema": 1} | cause
    assert verdict.items() <= events[0].items()
    assert events[0]["nodeUID"] == api.node("b")["metadata"]["uid"]
    assert (events[-1]["type"], events[-1]["summary"]) == ("campaign.finished", status["summary"])
    assert events[-1]["notPassed"] == [{"node": "b", "verdict": "Failed"} | cause]
    assert (attempts(second, "delivered"), attempts(second, "unqueued")) == (3, 0)


def test_a_silent_receiver_holds_up_nothing_and_is_told_all_after_a_restart(
    api, fleet, listen, start_operator
):
    receiver = listen()
    receiver.answer = SILENCE
    # Whatever waited for the first request would wait an hour.
    first = start_operator(webhook_url=receiver.url, webhook_timeout="1h")
    fleet.add("a", "b")
    fleet.on(b=RUNNING)
    api.start()
    [unanswered] = eventually(lambda: receiver.requests)
    fleet.on(b=CORRUPTS)
    api.finish()
    api.delete(f"{CAMPAIGNS}/burn")
    eventually(lambda: not api.items(CAMPAIGNS))

    assert api.quarantined() == {"b": "DataCorruption"}
    assert first.metrics()["gpuburnin_webhook_backlog_age_seconds"] > 0
    first.process.terminate()
    assert first.process.wait(60) == 0

    receiver.answer = 204
    second = start_operator(webhook_url=receiver.url)
    eventually(lambda: not api.items(STATE))

    assert [*map(gist, receiver.events())] == [("a", "Passed"), ("b", "Failed"), ("burn", "Failed")]
    assert receiver.accepted()[0].body == unanswered.body
    eventually(lambda: second.metrics()["gpuburnin_webhook_backlog_age_seconds"] == 0)


@pytest.mark.parametrize("status", [400, 413])
def test_an_event_that_is_rejected_is_set_aside_and_can_be_sent_again(api, listen, start_operator, status):
    receiver = listen()
    receiver.answers = [status]
    operator = start_operator(webhook_url=receiver.url)
    end_at_once(api, "first")
    end_at_once(api, "second")
    eventually(lambda: receiver.events())

    assert [request.event["campaign"] for request in receiver.requests] == ["first", "second"]
    [kept] = api.items(STATE + "=rejected")
    assert json.loads(kept["data"]["events"]) == receiver.requests[0].event
    assert (attempts(operator, "rejected"), attempts(operator, "failed")) == (1, 0)

    label = "gpuburnin.io/webhook"
    api.must_kubectl(
        "-n", NAMESPACE, "label", "configmaps", f"-l{label}=rejected", f"{label}=outbox", "--overwrite"
    )
    end_at_once(api, "third")
    eventually(lambda: len(receiver.events()) == 3)
    assert {event["campaign"] for event in receiver.events()} == {"first", "second", "third"}


def test_rejected_events_are_kept_only_until_they_are_given_up(api, listen, start_operator):
    receiver = listen()
    receiver.answer = 422
    operator = start_operator(webhook_url=receiver.url, webhook_give_up_after="3s")
    end_at_once(api, "first")
    eventually(lambda: attempts(operator, "rejected") == 1)
    [kept] = api.items(STATE + "=rejected")
    time.sleep(4)
    end_at_once(api, "second")

    eventually(lambda: not api.get(f"{CONFIGMAPS}/{kept['metadata']['name']}"))


@pytest.mark.parametrize(
    "pause",
    [lambda: "3", lambda: email.utils.formatdate(time.time() + 4, usegmt=True)],
    ids=["seconds", "date"],
)
def test_retry_after_is_honoured(api, listen, start_operator, pause):
    receiver = listen()
    receiver.answers = [429]
    receiver.retry_after = pause
    start_operator(webhook_url=receiver.url)
    end_at_once(api)
    eventually(lambda: receiver.events())

    refused, accepted = receiver.requests
    assert accepted.time - refused.time > 2.9


def test_a_deleted_campaign_stays_until_its_events_are_queued(api, fleet, listen, role, start_operator):
    receiver = listen()
    api.must_kubectl("delete", "-f", "-", stdin=role)
    operator = start_operator(webhook_url=receiver.url, webhook_verdicts="Failed")
    fleet.add("a", "b")
    fleet.on(b=CORRUPTS)
    api.start()
    api.finish()
    api.delete(f"{CAMPAIGNS}/burn")
    eventually(lambda: attempts(operator, "unqueued"))
    eventually(lambda: api.get(f"{CAMPAIGNS}/burn")["metadata"]["finalizers"] == ["gpuburnin.io/webhook"])

    api.must_kubectl("apply", "-f", "-", stdin=role)
    eventually(lambda: not api.items(CAMPAIGNS) and not api.items(STATE))

    assert [*map(gist, receiver.events())] == [("b", "Failed"), ("burn", "Failed")]


def test_more_verdicts_than_a_batch_arrive_once_and_before_the_end(
    plane, api, listen, start_operator, system_trusts_us
):
    receiver = listen(plane.folder / "server")
    names = [f"absent-{i}" for i in range(110)]
    operator = start_operator(webhook_url=receiver.url)
    api.start(nodes={"names": names})
    api.finish()
    eventually(lambda: attempts(operator, "delivered") > len(names) and not api.items(STATE))

    *verdicts, end = map(gist, receiver.events())
    assert sorted(verdicts) == sorted((name, "Untested") for name in names)
    assert end == ("burn", "Inconclusive")


def test_only_a_whole_2xx_is_a_delivery(api, listen, start_operator):
    receiver = listen()
    receiver.answers = [500, 302, ENDLESS]
    operator = start_operator(webhook_url=receiver.url, webhook_timeout="1s")
    end_at_once(api)
    eventually(lambda: attempts(operator, "delivered"))

    assert [request.method for request in receiver.requests] == ["POST"] * 4
    assert len({(request.body, request.headers["Burnin-Id"]) for request in receiver.requests}) == 1
    assert "Burnin-Signature" not in receiver.requests[0].headers
    assert attempts(operator, "failed") == 3
    assert all(why in operator.log() for why in ("answered 500", "answered 302", "no answer within 1s"))


@pytest.mark.parametrize(("host", "outcome"), [("hooks.test", "delivered"), ("other.test", "dropped")])
def test_through_a_proxy_only_the_named_receiver_is_sent_events(
    plane, api, listen, start_operator, host, outcome
):
    issue_certificate(
        plane.folder, "far", "/CN=far", "basicConstraints=CA:FALSE", "subjectAltName=DNS:hooks.test"
    )
    proxy = listen(plane.folder / "far", is_proxy=True)
    address = f"http://127.0.0.1:{proxy.server_port}"
    assert f"--webhook-proxy={address}" in run(*helm_template(*SIGNED, f"webhook.proxy={address}"))
    operator = start_operator(
        webhook_url=f"https://{host}/burn",
        webhook_proxy=address,
        webhook_ca_file=plane.folder / "ca.crt",
        webhook_give_up_after="3s",
    )
    end_at_once(api)
    eventually(lambda: attempts(operator, outcome))

    assert set(proxy.tunnels) == {f"{host}:443"}
    assert [event["type"] for event in proxy.events()] == ["campaign.finished"] * (outcome == "delivered")


@pytest.mark.parametrize(("authority", "name"), [(None, "IP:127.0.0.1"), ("ca.crt", "DNS:other.test")])
def test_an_unproven_receiver_is_sent_nothing(plane, api, listen, start_operator, authority, name):
    issue_certificate(plane.folder, "hook", "/CN=hook", "basicConstraints=CA:FALSE", f"subjectAltName={name}")
    receiver = listen(plane.folder / "hook")
    trust = {"webhook_ca_file": plane.folder / authority} if authority else {}
    operator = start_operator(webhook_url=receiver.url, webhook_give_up_after="1s", **trust)
    end_at_once(api)
    eventually(lambda: attempts(operator, "dropped") and not api.items(STATE))

    assert receiver.requests == []
    assert "certificate verify failed" in operator.log()
    assert "campaign.finished" in operator.log()
    assert "s3cret" not in operator.log()


def test_a_refused_connection_is_named_and_a_webhook_that_is_taken_away_holds_nothing(
    api, fleet, listen, start_operator
):
    first = start_operator(webhook_url=f"http://127.0.0.1:{free_port()}/s3cret")
    fleet.add("a", "b")
    fleet.on(b=RUNNING)
    api.start()
    eventually(lambda: attempts(first, "failed"))
    first.kill()
    api.delete(LEASE)
    api.delete(f"{CAMPAIGNS}/burn")
    start_operator()
    eventually(lambda: not api.items(CAMPAIGNS))

    assert "Failed to connect" in first.log()
    assert "s3cret" not in first.log()


def test_slack_gets_sentences_that_mention_nobody(api, fleet, listen, start_operator):
    receiver = listen()
    start_operator(webhook_url=receiver.url, webhook_format="slack")
    fleet.add("a")
    fleet.on(a=reports("Failed", "DataCorruption", message='<!channel> 91 °C & "rising"'))
    api.start()
    eventually(lambda: len(receiver.events()) == 2)

    verdict, end = receiver.events()
    cause = 'test sdc: &lt;!channel&gt; 91 °C &amp; "rising"'
    assert verdict == {
        "text": f"Node a is Failed in campaign burn (DataCorruption): {cause}",
        "mrkdwn": False,
    }
    assert end["text"].startswith("Campaign burn ended Failed: ")
    assert "<" not in end["text"]


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--webhook-url=hooks.test/s3cret"], "not an https:// or http:// URL"),
        (["--webhook-url=https://hooks.test/s3cret and more"], "not an https:// or http:// URL"),
        (["--webhook-url=https://me:s3cret@hooks.test/"], "may not hold a user"),
        (["--webhook-key-file=absent"], "absent cannot be read"),
        (["--webhook-key-file=newline"], "newline is empty"),
        (["--webhook-key-file=large"], "over 4 KiB"),
        (["--webhook-ca-file=newline"], "no readable PEM certificate"),
    ],
)
def test_a_setting_that_cannot_work_stops_the_start(plane, tmp_path, flags, complaint):
    (tmp_path / "newline").write_text("\n")
    (tmp_path / "large").write_text("k" * 5000)
    command = [PROGRAM, f"--kubeconfig={plane.api.kubeconfig}", "--metrics-address=127.0.0.1:0", *flags]
    environment = {"BURNIN_WEBHOOK_URL": "https://127.0.0.1:1/"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=60)

    assert done.returncode == 2
    assert complaint in done.stderr
    assert "s3cret" not in done.stderr


def test_the_chart_mounts_what_its_flags_name(plane):
    settings = ["webhook.secret.name=hook", "webhook.secret.urlKey=url", "webhook.caBundle=PEM"]
    text = run(*helm_template(*settings, "webhook.verdicts={Failed,Untested}"))
    plane.api.must_kubectl("apply", "--dry-run=server", "-f", "-", stdin=text)
    manifests = {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(text) if each}
    pod = manifests["Deployment", "gpu-burnin"]["spec"]["template"]["spec"]
    [container] = pod["containers"]
    [mount] = container["volumeMounts"]
    secret, bundle = pod["volumes"][0]["projected"]["sources"]
    [authority] = manifests["ConfigMap", bundle["configMap"]["name"]]["data"]

    assert {
        f"--webhook-key-file={mount['mountPath']}/{secret['secret']['items'][0]['path']}",
        f"--webhook-ca-file={mount['mountPath']}/{authority}",
        "--webhook-verdicts=Failed,Untested",
    } <= set(container["args"])
    assert container["env"] == [
        {"name": "BURNIN_WEBHOOK_URL", "valueFrom": {"secretKeyRef": {"name": "hook", "key": "url"}}}
    ]
    # Flags are checked before this one ends the program.
    run(PROGRAM, *container["args"], "--list-metrics")


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [(SIGNED[:1], "must name a Secret"), ([*SIGNED, "webhook.secret.urlKey=url"], "not both")],
)
def test_the_chart_refuses_half_a_webhook(settings, complaint):
    done = subprocess.run(helm_template(*settings), capture_output=True, text=True)

    assert done.returncode != 0
    assert complaint in done.stderr
