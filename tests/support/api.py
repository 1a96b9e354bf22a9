"""A cluster as a user sees it."""

import json
import subprocess

import requests

from support.common import FAILED, NAMESPACE, TESTING, eventually

CAMPAIGNS = "/apis/gpuburnin.io/v1alpha1/burnincampaigns"
RESULTS = "/apis/gpuburnin.io/v1alpha1/burninresults"
RECORDS = "/apis/gpuburnin.io/v1alpha1/burninnodes"
SCHEDULES = "/apis/gpuburnin.io/v1alpha1/burninschedules"
NODES = "/api/v1/nodes"
QUOTAS = f"/api/v1/namespaces/{NAMESPACE}/resourcequotas"
PODS = f"/api/v1/namespaces/{NAMESPACE}/pods"
SECRETS = f"/api/v1/namespaces/{NAMESPACE}/secrets"
SERVICES = f"/api/v1/namespaces/{NAMESPACE}/services"
CONFIGMAPS = f"/api/v1/namespaces/{NAMESPACE}/configmaps"
LEDGER = f"{CONFIGMAPS}/burnin-quarantines"
JOBS = f"/apis/batch/v1/namespaces/{NAMESPACE}/jobs"
MPIJOBS = f"/apis/kubeflow.org/v2beta1/namespaces/{NAMESPACE}/mpijobs"
LEASE = f"/apis/coordination.k8s.io/v1/namespaces/{NAMESPACE}/leases/burnin-operator"
EVENTS = "/apis/events.k8s.io/v1/namespaces/default/events"

SDC = {"name": "sdc", "sdc": {"duration": "1s"}}


def hpl(*sizes, **settings):
    return {"name": "hpl", "hpl": settings, "groups": {"sizes": list(sizes)}}


def on_cpus(*names):
    return {"names": list(names), "resource": "none"}


def campaign_manifest(name="burn", **spec):
    return {
        "apiVersion": "gpuburnin.io/v1alpha1",
        "kind": "BurnInCampaign",
        "metadata": {"name": name},
        "spec": {"nodes": {"selector": {}}, "tests": [SDC]} | spec,
    }


def schedule_manifest(name="keep", template=None, **spec):
    manifest = campaign_manifest(name, **(template or {}))
    return manifest | {"kind": "BurnInSchedule", "spec": spec | {"template": manifest["spec"]}}


def condition(resource, kind):
    conditions = resource.get("status", {}).get("conditions") or []
    return next((entry for entry in conditions if entry["type"] == kind), {})


class Api:
    def __init__(self, server, authority, certificate, kubeconfig):
        self.server = server
        self.kubeconfig = kubeconfig
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.verify = str(authority)
        self.session.cert = tuple(str(path) for path in certificate)

    def request(self, method, path, body=None, tolerate=(), patch_type="merge"):
        headers = {"Content-Type": f"application/{patch_type}-patch+json"} if method == "PATCH" else {}
        reply = self.session.request(method, self.server + path, json=body, headers=headers, timeout=60)
        if reply.status_code in tolerate:
            return None
        assert reply.ok, f"{method} {path}: {reply.text}"
        return reply.json()

    def get(self, path):
        return self.request("GET", path, tolerate=[404])

    def items(self, path):
        return (self.get(path) or {"items": []})["items"]

    def create(self, path, body):
        return self.request("POST", path, body)

    def patch(self, path, body, **options):
        return self.request("PATCH", path, body, **options)

    def delete(self, path, **options):
        return self.request("DELETE", path, options or None, tolerate=[404])

    def kubectl(self, *arguments, stdin=None):
        """Returns the finished process. A `stdin` that is not text is sent as JSON."""
        text = stdin if stdin is None or isinstance(stdin, str) else json.dumps(stdin)
        own = [f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.kubeconfig}.cache"]
        command = ["kubectl", *own, *map(str, arguments)]
        return subprocess.run(command, input=text, capture_output=True, text=True)

    def must_kubectl(self, *arguments, stdin=None):
        done = self.kubectl(*arguments, stdin=stdin)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def wait_for_crds(self):
        # `kubectl wait` fails on a CRD that has no conditions yet.
        def established():
            crds = self.items("/apis/apiextensions.k8s.io/v1/customresourcedefinitions")
            return all(condition(crd, "Established").get("status") == "True" for crd in crds)

        eventually(established)

    def start(self, name="burn", **spec):
        return self.create(CAMPAIGNS + "?fieldValidation=Strict", campaign_manifest(name, **spec))

    def schedule(self, name="keep", **spec):
        return self.create(SCHEDULES + "?fieldValidation=Strict", schedule_manifest(name, **spec))

    def retest(self, node, request="failed"):
        """Returns the operator's answer."""
        asked = {"gpuburnin.io/retest": request, "gpuburnin.io/retest-answer": None}
        self.patch(f"{NODES}/{node}", {"metadata": {"annotations": asked}})
        return eventually(
            lambda: self.node(node)["metadata"]["annotations"].get("gpuburnin.io/retest-answer")
        )

    def history(self, node):
        record = self.get(f"{RECORDS}/{node}") or {"status": {}}
        return [entry["event"] for entry in record["status"].get("history", [])]

    def edit(self, name="burn", **spec):
        self.patch(f"{CAMPAIGNS}/{name}", {"spec": spec})

    def status(self, name="burn"):
        return self.get(f"{CAMPAIGNS}/{name}").get("status", {})

    def finish(self, name="burn", timeout=90):
        """Waits for the campaign's end, and returns its status."""
        eventually(lambda: "completionTime" in self.status(name), timeout)
        return self.status(name)

    def results(self, name="burn"):
        found = self.items(f"{RESULTS}?fieldSelector=spec.campaign={name}")
        return {result["spec"]["node"]: result.get("status", {}) for result in found}

    def verdicts(self, name="burn"):
        return {node: f"{r.get('verdict')}/{r.get('reason')}" for node, r in self.results(name).items()}

    def running(self, name="burn"):
        return [node for node, r in self.results(name).items() if "startTime" in r.get("current", {})]

    def waiting(self, node, name="burn"):
        return self.results(name).get(node, {}).get("waiting", {}).get("reason")

    def node(self, name):
        return self.get(f"{NODES}/{name}")

    def tainted(self, key):
        """Maps each node that has the taint to its value."""
        return {
            node["metadata"]["name"]: taint.get("value")
            for node in self.items(NODES)
            for taint in node["spec"].get("taints", [])
            if taint["key"] == key
        }

    def quarantined(self):
        return self.tainted(FAILED)

    def leftovers(self):
        """Every reservation and workload that a campaign has made."""
        found = [f"reservation of {node}" for node in self.tainted(TESTING)]
        for path in (PODS, JOBS, MPIJOBS, SECRETS, SERVICES):
            for item in self.items(path + "?labelSelector=gpuburnin.io/run"):
                found.append(f"{path}/{item['metadata']['name']}")
        return found

    def wait_until_clean(self):
        """The MPI Operator may make a worker again just after its job is deleted; that goes too."""
        assert self.tainted(TESTING) == {}
        eventually(lambda: self.leftovers() == [])

    def events(self, subject):
        return [event["reason"] for event in self.items(EVENTS) if event["regarding"]["name"] == subject]
