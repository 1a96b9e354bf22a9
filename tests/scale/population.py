"""Nodes and pods of the size that they have in production."""

import hashlib

from support.api import NODES
from support.fleet import Fleet

PODS_OF_OTHERS = "/api/v1/namespaces/default/pods"


def node_name(number):
    return f"gpu-{number:05}.hall-b.example.com"


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()


def node(number, kubelet_port):
    name = node_name(number)
    labels = {f"feature.node.kubernetes.io/cpu-cpuid.FEATURE{i:02}": "true" for i in range(74)} | {
        "kubernetes.io/hostname": name,
        "example.com/rack": f"r{number // 16}",
        "example.com/serial": digest(name)[:16],
        "nvidia.com/gfd.timestamp": str(1_790_000_000 + number),
        "nvidia.com/gpu.product": "NVIDIA-H100-80GB-HBM3",
        "node.kubernetes.io/instance-type": "hgx-h100-8",
    }
    repositories = [f"registry.example.com/platform/team-{i}/service" for i in range(40)]
    images = [{"names": [f"{r}@sha256:{digest(r)}", f"{r}:v1.2.3"], "sizeBytes": 10**9} for r in repositories]
    conditions = [{"type": "Ready", "status": "True"}]
    status = Fleet.resources(8, None) | {"images": images, "conditions": conditions}
    status["addresses"] = [{"type": "InternalIP", "address": "127.0.0.1"}]
    status["daemonEndpoints"] = {"kubeletEndpoint": {"Port": kubelet_port}}
    return {
        "metadata": {"name": name, "labels": labels},
        "status": status | {"nodeInfo": {"bootID": digest(name)[:36]}},
    }


def pod_of_others(number, nodes):
    container = {
        "name": "agent",
        "image": "registry.example.com/platform/agent:v1.2.3",
        "env": [{"name": f"SETTING_{i}", "value": digest(str(i))[:24]} for i in range(12)],
        "resources": {"limits": {"cpu": "1", "memory": "1Gi"}},
    }
    spec = {"nodeName": node_name(number % nodes), "containers": [container]}
    return {"metadata": {"name": f"agent-{number}", "labels": {"app": "agent"}}, "spec": spec}


def populate(wire, nodes, pods, kubelet_port):
    wire.send_all([("POST", NODES, node(number, kubelet_port))] for number in range(nodes))
    wire.send_all([("POST", PODS_OF_OTHERS, pod_of_others(number, nodes))] for number in range(pods))
