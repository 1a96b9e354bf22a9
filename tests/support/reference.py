"""A campaign with a quarantine, an isolation, a spent budget, a retest and a release, and how it must end."""

import contextlib
import threading

import requests

from support.api import NODES, PODS, RECORDS, SDC, condition, hpl
from support.common import FAILED, eventually
from support.fleet import PASSES, RUNNING, label_of, leads, node_of, reports

BUDGET = 2
FOREIGN = {"key": "example.com/theirs", "effect": "PreferNoSchedule"}
PASSED = "Passed/AllTestsPassed"
PATIENCE = 600

END_STATE = {
    "verdicts": dict.fromkeys("ade", PASSED) | {"b": "Failed/WrongResult", "c": "Failed/Xid"},
    "quarantined by the campaign": {"b": "WrongResult", "c": "Xid"},
    "past the budget": {"d": ("Failed", "Budget")},
    "ever quarantined": {"b", "c", "d"},
    "nodes": {
        "a": ("Passed", "True", ["Passed"], 0),
        "b": (None, "Unknown", ["Failed", "Released"], 1),
        "c": ("Passed", "True", ["Failed", "Passed", "Released"], 1),
        "d": ("Failed", "False", ["Passed", "Failed"], 1),
        "e": ("Passed", "True", ["Passed"], 0),
    },
    "taints": dict.fromkeys("abce", [FOREIGN])
    | {"d": [FOREIGN, {"key": FAILED, "value": "Xid", "effect": "NoSchedule"}]},
}


def play_faults(api, fleet, bad_alone):
    def behave(pod):
        if label_of(pod, "test") == "sdc":
            return reports("Failed", "Xid") if node_of(pod) == bad_alone else PASSES
        if not leads(pod):
            return PASSES
        nodes = {
            node_of(each)
            for each in api.items(f"{PODS}?labelSelector=gpuburnin.io/run={label_of(pod, 'run')}")
        }
        if len(nodes - {None}) < 2:
            return RUNNING
        return reports("Failed", "WrongResult") if "b" in nodes else PASSES

    fleet.behave = behave


@contextlib.contextmanager
def repeating(action, interval):
    done = threading.Event()
    errors = []

    def repeat():
        try:
            while not done.wait(interval):
                action()
        except Exception as error:
            errors.append(error)

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
    assert errors == []


def standing(api, name):
    node, record = api.node(name), api.get(f"{RECORDS}/{name}")
    verdict = node["metadata"]["labels"].get("gpuburnin.io/verdict")
    return verdict, condition(node, "BurnInPassed")["status"], api.history(name), record["status"]["offences"]


def play(api, fleet, disturbance):
    """Returns what has to equal END_STATE. `disturbance` is a context that spans the first campaign."""
    fleet.add(*"abcde", taints=[FOREIGN])
    seen = {"ever quarantined": set()}

    def look():
        with contextlib.suppress(requests.RequestException, AssertionError):
            seen["ever quarantined"] |= api.quarantined().keys()

    with repeating(look, 0.2):
        play_faults(api, fleet, "c")
        api.start(tests=[SDC, hpl(2)], launcher="Job", retries=10)
        with disturbance:
            api.finish(timeout=PATIENCE)
        seen["verdicts"] = api.verdicts()
        seen["quarantined by the campaign"] = api.quarantined()

        play_faults(api, fleet, "d")
        api.start("more", nodes={"names": ["d"]})
        api.finish("more", PATIENCE)
        seen["past the budget"] = {
            n: (r["verdict"], r.get("taintWithheld")) for n, r in api.results("more").items()
        }

        answer = api.retest("c")
        assert answer.startswith("Started: ")
        api.finish(answer.removeprefix("Started: "), PATIENCE)
        eventually(lambda: "d" in seen["ever quarantined"], timeout=PATIENCE)
        api.must_kubectl("taint", "node", "b", f"{FAILED}-")
        eventually(lambda: all(standing(api, name) == END_STATE["nodes"][name] for name in "bc"))
    api.wait_until_clean()
    seen["nodes"] = {name: standing(api, name) for name in "abcde"}
    seen["taints"] = {node["metadata"]["name"]: node["spec"]["taints"] for node in api.items(NODES)}
    return seen
