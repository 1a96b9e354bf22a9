"""Nodes without machines: this plays their kubelets."""

import datetime
import json
import threading

import requests

from support.api import NODES, PODS

GPU = "nvidia.com/gpu"
RUNNING = {"phase": "Running", "state": {"running": {}}}


def exits(code, message):
    text = message if isinstance(message, str) else json.dumps(message)
    return {
        "phase": "Failed" if code else "Succeeded",
        "state": {"terminated": {"exitCode": code, "message": text}},
    }


def reports(verdict, reason, **more):
    document = {"schema": 1, "verdict": verdict, "reason": reason, "measurements": {"gflopsPerNode": 41.5}}
    return exits({"Passed": 0, "Failed": 1, "Inconclusive": 3}[verdict], document | more)


def stuck(reason, message):
    return {"phase": "Pending", "state": {"waiting": {"reason": reason, "message": message}}}


PASSES = reports("Passed", "Passed")
CORRUPTS = reports(
    "Failed",
    "DataCorruption",
    message="1 wrong product",
    log="bit 17 flipped",
    findings=[{"device": "GPU-3", "reason": "DataCorruption", "message": "row 5"}],
)


def node_of(pod):
    return pod["spec"].get("nodeName")


def label_of(pod, name):
    return pod["metadata"]["labels"].get(f"gpuburnin.io/{name}")


def leads(pod):
    index = pod["metadata"].get("annotations", {}).get("batch.kubernetes.io/job-completion-index", "0")
    return index == "0" and label_of(pod, "role") != "node"


def status_of(pod, outcome):
    container = pod["spec"]["containers"][0]
    ready = outcome["phase"] == "Running"
    return {
        "phase": outcome["phase"],
        "startTime": datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "conditions": [{"type": "Ready", "status": str(ready)}],
        "containerStatuses": [
            {"name": container["name"], "image": container["image"], "state": outcome["state"]}
            | outcome.get("container", {})
        ],
    }


def run_groups(fleet, outcome):
    """As in a real job, the other pods stay up until the one that leads is through."""
    ended = set()

    def behave(pod):
        if not leads(pod):
            return PASSES if label_of(pod, "run") in ended else RUNNING
        if pod["status"]["phase"] == "Running":
            ended.add(label_of(pod, "run"))
        return outcome(pod)

    fleet.behave = behave


class Fleet:
    """Each of our pods starts, and then becomes whatever `behave` returns for it."""

    def __init__(self, api):
        self.api = api
        self.behave = lambda pod: PASSES
        self.confirms_deletions = True
        self.pods = {}
        self.stopping = threading.Event()
        self.thread = threading.Thread(target=self.serve)
        self.thread.start()

    def add(self, *names, gpus=8, offered=None, labels=None, offers=None, **spec):
        for name in names:
            metadata = {"name": name, "labels": {"kubernetes.io/hostname": name[:63]} | (labels or {})}
            status = self.resources(gpus, offered) | {"conditions": [{"type": "Ready", "status": "True"}]}
            for bound in ("capacity", "allocatable"):
                status[bound] |= {name: str(count) for name, count in (offers or {}).items()}
            self.api.create(NODES, {"metadata": metadata, "spec": spec, "status": status})

    def offer(self, name, offered, gpus=8):
        self.api.patch(f"{NODES}/{name}/status", {"status": self.resources(gpus, offered)})

    @staticmethod
    def resources(gpus, offered):
        base = {"cpu": "64", "memory": "512Gi", "pods": "110"}
        return {
            "capacity": base | {GPU: str(gpus)},
            "allocatable": base | {GPU: str(gpus if offered is None else offered)},
        }

    def occupy(self, node):
        """Puts somebody's training job on the node, and returns its path."""
        container = {"name": "train", "image": "train", "resources": {"limits": {GPU: "1"}}}
        path = "/api/v1/namespaces/default/pods"
        pod = {"metadata": {"name": f"train-{node}"}, "spec": {"nodeName": node, "containers": [container]}}
        self.api.create(path, pod)
        return f"{path}/train-{node}"

    def on(self, **behaviours):
        """Sets what pods do on the named nodes. On the others they pass."""
        self.behave = lambda pod: behaviours.get(node_of(pod), PASSES)

    def hang(self):
        self.behave = lambda pod: RUNNING

    def runs(self):
        """The nodes of each run so far, in the order that the runs began."""
        nodes = {}
        for pod in list(self.pods.values()):
            nodes.setdefault(label_of(pod, "run"), set()).add(node_of(pod))
        return [sorted(group) for group in nodes.values()]

    def serve(self):
        while not self.stopping.wait(0.1):
            try:
                for pod in self.api.items(PODS):
                    self.tend(pod)
            except (requests.RequestException, AssertionError):
                continue  # Some tests take the API server away.

    def tend(self, pod):
        metadata = pod["metadata"]
        path = f"{PODS}/{metadata['name']}"
        if "deletionTimestamp" in metadata:
            if self.confirms_deletions:
                self.api.delete(path, gracePeriodSeconds=0, preconditions={"uid": metadata["uid"]})
            return
        if not node_of(pod) or pod["status"]["phase"] in ("Succeeded", "Failed"):
            return
        self.pods[metadata["uid"]] = pod
        outcome = self.behave(pod)
        if "terminated" in outcome["state"] and pod["status"]["phase"] != "Running":
            outcome = RUNNING
        if outcome["phase"] == pod["status"]["phase"] and "containerStatuses" in pod["status"]:
            return
        status = status_of(pod, outcome)
        self.api.patch(f"{path}/status", {"metadata": {"uid": metadata["uid"]}, "status": status})

    def stop(self):
        self.stopping.set()
        self.thread.join()
