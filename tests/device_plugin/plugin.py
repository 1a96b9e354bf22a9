"""NVIDIA's device plugin as a DaemonSet, over a stand-in for each node's driver."""

import base64

import yaml

from support.api import NODES
from support.common import CHART, ROOT, eventually, run

GPU = "nvidia.com/gpu"
HEALTHY = "81559"
WORKER = "gpu-burnin/worker:0.1.0"
SYSTEM_PODS = "/api/v1/namespaces/kube-system/pods"
DAEMONSETS = "/apis/apps/v1/namespaces/kube-system/daemonsets"
# As the local cluster's nodes see .tools/bin.
PROGRAM = "/run/cluster/root/.tools/bin/nvidia-device-plugin"
DRIVER = "/usr/local/nvidia/lib64"
# There is no NVIDIA runtime to mount the driver, so each pod asks for it.
WITH_DRIVER = {
    "volumes": [{"name": "driver", "hostPath": {"path": "/var/lib/driver", "type": "DirectoryOrCreate"}}],
    "volumeMounts": [{"name": "driver", "mountPath": DRIVER}],
    "env": [
        {"name": "STAND_IN_GPUS", "value": f"{DRIVER}/gpus"},
        {"name": "LD_LIBRARY_PATH", "value": DRIVER},
    ],
}


def compile_nvml(folder):
    sources = [ROOT / f"tests/fixtures/stand_in_nvml{part}.cpp" for part in ("", "_for_plugin")]
    library = folder / "libnvidia-ml.so.1"
    run(
        "g++",
        "-std=c++20",
        "-shared",
        "-fPIC",
        f"-I{ROOT}",
        f"-Wl,-soname,{library.name}",
        "-o",
        library,
        *sources,
    )
    return library


def daemonset(name, command, paths=(), **more):
    """It has the tolerations that the manual gives the GPU Operator."""
    advice = yaml.safe_load((CHART / "gpu-operator-values.yaml").read_text())
    volumes = [{"name": f"host{index}", "hostPath": {"path": path}} for index, path in enumerate(paths)]
    mounts = [{"name": volume["name"], "mountPath": volume["hostPath"]["path"]} for volume in volumes]
    container = {
        "name": name,
        "image": WORKER,
        "command": command,
        "env": WITH_DRIVER["env"],
        "volumeMounts": WITH_DRIVER["volumeMounts"] + mounts,
        "securityContext": {"runAsUser": 0, "capabilities": {"drop": ["ALL"]}},
    }
    pod = {
        "containers": [container],
        "volumes": WITH_DRIVER["volumes"] + volumes,
        "tolerations": advice["daemonsets"]["tolerations"],
        "terminationGracePeriodSeconds": 1,
    }
    labels = {"name": name}
    return {
        "metadata": {"name": name},
        "spec": {
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": pod | more},
        },
    }


class GpuNode:
    """Its plugin runs while it has the label `plugin`."""

    def __init__(self, api, name):
        self.api = api
        self.name = name

    def pods(self, daemon):
        return self.api.items(
            f"{SYSTEM_PODS}?labelSelector=name={daemon}&fieldSelector=spec.nodeName={self.name}"
        )

    def write(self, file, content):
        [pod] = eventually(
            lambda: [pod for pod in self.pods("driver") if pod["status"]["phase"] == "Running"]
        )
        script = f"cd {DRIVER} && base64 -d >part && mv part {file}"
        command = ["exec", "-i", "-n", "kube-system", pod["metadata"]["name"], "--", "sh", "-c", script]
        self.api.must_kubectl(*command, stdin=base64.b64encode(content).decode())

    def has_gpus(self, *gpus):
        """Each is a word for tests/fixtures/stand_in_nvml.cpp."""
        self.write("gpus", " ".join(gpus).encode())

    def counts(self):
        status = self.api.node(self.name)["status"]
        return tuple(int(status[field].get(GPU, 0)) for field in ("capacity", "allocatable"))

    def await_counts(self, capacity, allocatable):
        eventually(lambda: self.counts() == (capacity, allocatable))

    def plugin_log(self):
        names = [pod["metadata"]["name"] for pod in self.pods("plugin")]
        return "".join(self.api.kubectl("logs", "-n", "kube-system", name).stdout for name in names)

    def start_plugin(self):
        self.api.patch(f"{NODES}/{self.name}", {"metadata": {"labels": {"plugin": "on"}}})
        eventually(lambda: "Ignoring the following XIDs" in self.plugin_log())

    def stop_plugin(self):
        self.api.patch(f"{NODES}/{self.name}", {"metadata": {"labels": {"plugin": None}}})
        eventually(lambda: not self.pods("plugin"))

    def restart_plugin(self):
        self.stop_plugin()
        self.start_plugin()


def install(api, nodes, library):
    api.create(DAEMONSETS, daemonset("driver", ["sleep", "infinity"]))
    for node in nodes:
        node.write(library.name, library.read_bytes())
    paths = [PROGRAM, "/var/lib/kubelet/device-plugins"]
    api.create(DAEMONSETS, daemonset("plugin", [PROGRAM], paths, nodeSelector={"plugin": "on"}))
