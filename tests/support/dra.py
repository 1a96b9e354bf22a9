"""Plays NVIDIA's DRA driver: its slices and classes, and the controller of its ComputeDomains."""

import threading

from support.common import NAMESPACE

API = "/apis/resource.k8s.io/v1"
SLICES = f"{API}/resourceslices"
CLASSES = f"{API}/deviceclasses"
TEMPLATES = f"{API}/namespaces/{NAMESPACE}/resourceclaimtemplates"
DOMAINS = f"/apis/resource.nvidia.com/v1beta1/namespaces/{NAMESPACE}/computedomains"
GPU_DRIVER = "gpu.nvidia.com"
CHANNEL_DRIVER = "compute-domain.nvidia.com"
DOMAIN_CRD = "computedomains.resource.nvidia.com"


def fields(**properties):
    return {"type": "object", "required": list(properties), "properties": properties}


def domain_crd():
    channel = fields(resourceClaimTemplate=fields(name={"type": "string"}))
    schema = fields(spec=fields(numNodes={"type": "integer"}, channel=channel))
    version = {"name": "v1beta1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    names = {"kind": "ComputeDomain", "plural": "computedomains"}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": DOMAIN_CRD},
        "spec": {
            "group": "resource.nvidia.com",
            "scope": "Namespaced",
            "names": names,
            "versions": [version],
        },
    }


def claim_spec(driver, **more):
    return {"devices": {"requests": [{"name": "it", "exactly": {"deviceClassName": driver} | more}]}}


class Driver:
    def __init__(self, api):
        self.api = api
        self.domains = {}
        self.stopping = threading.Event()
        self.thread = None
        for driver in (GPU_DRIVER, CHANNEL_DRIVER):
            selector = {"cel": {"expression": f"device.driver == '{driver}'"}}
            api.create(CLASSES, {"metadata": {"name": driver}, "spec": {"selectors": [selector]}})

    def publish(self, node, count, driver=GPU_DRIVER, kind="gpu"):
        attributes = {"type": {"string": kind}, "productName": {"string": "NVIDIA H100 80GB HBM3"}}
        devices = [{"name": f"{kind}-{i}", "attributes": attributes} for i in range(count)]
        pool = {"name": node, "generation": 1, "resourceSliceCount": 1}
        spec = {"driver": driver, "nodeName": node, "pool": pool, "devices": devices}
        self.api.create(SLICES, {"metadata": {"generateName": f"{node}-"}, "spec": spec})

    def serve_domains(self):
        self.api.must_kubectl("apply", "-f", "-", stdin=domain_crd())
        self.api.wait_for_crds()
        self.thread = threading.Thread(target=self.make_templates)
        self.thread.start()

    def make_templates(self):
        while not self.stopping.wait(0.1):
            for domain in self.api.items(DOMAINS):
                self.domains[domain["metadata"]["name"]] = domain["spec"]
                template = {"metadata": domain["spec"]["channel"]["resourceClaimTemplate"]}
                template["spec"] = {"spec": claim_spec(CHANNEL_DRIVER)}
                self.api.request("POST", TEMPLATES, template, tolerate=[409])

    def close(self):
        self.stopping.set()
        if self.thread:
            self.thread.join()
            self.api.must_kubectl("delete", "crd", DOMAIN_CRD)
        for path in (SLICES, CLASSES, TEMPLATES):
            self.api.delete(path)
