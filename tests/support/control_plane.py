"""A real etcd, API server, scheduler and controller manager on loopback."""

import json
import os
import subprocess

import requests

from support import audit
from support.api import Api
from support.common import CHART, NAMESPACE, eventually, free_port, run


def issue_certificate(folder, name, subject, *extensions, authority="ca"):
    signer = ["-CA", folder / f"{authority}.crt", "-CAkey", folder / f"{authority}.key"] if authority else []
    run(
        *["openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"],
        *["-subj", subject, "-keyout", folder / f"{name}.key", "-out", folder / f"{name}.crt", *signer],
        *[word for extension in extensions for word in ("-addext", extension)],
    )


class ControlPlane:
    def __init__(self, folder, audited=True):
        self.folder = folder
        self.port = free_port()
        self.etcd = f"http://127.0.0.1:{free_port()}"
        self.processes = {}
        self.audit_log = folder / "audit.log"
        policy = audit.POLICY if audited else audit.POLICY | {"rules": [{"level": "None"}]}
        (folder / "audit.json").write_text(json.dumps(policy))
        leaf = "basicConstraints=CA:FALSE"
        issue_certificate(folder, "ca", "/CN=ca", "keyUsage=keyCertSign", authority=None)
        issue_certificate(folder, "server", "/CN=server", leaf, "subjectAltName=IP:127.0.0.1,DNS:api.test")
        issue_certificate(folder, "admin", "/O=system:masters/CN=admin", leaf)
        self.admin = {
            "client-certificate": str(folder / "admin.crt"),
            "client-key": str(folder / "admin.key"),
        }
        self.api = Api(
            f"https://127.0.0.1:{self.port}",
            folder / "ca.crt",
            self.admin.values(),
            self.write_kubeconfig(folder / "admin.kubeconfig", self.admin),
        )

    def write_kubeconfig(self, path, user, **cluster):
        defaults = {
            "server": f"https://127.0.0.1:{self.port}",
            "certificate-authority": str(self.folder / "ca.crt"),
        }
        config = {
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "c", "user": "u", "namespace": NAMESPACE}}],
            "clusters": [{"name": "c", "cluster": defaults | cluster}],
            "users": [{"name": "u", "user": user}],
        }
        path.write_text(json.dumps(config))
        return path

    def spawn(self, program, *arguments):
        with open(self.folder / f"{os.path.basename(program)}.log", "a") as log:
            self.processes[program] = subprocess.Popen([program, *arguments], stdout=log, stderr=log)

    def kill(self, program):
        process = self.processes.pop(program)
        process.kill()
        process.wait()

    def start_etcd(self):
        self.spawn(
            "etcd",
            f"--data-dir={self.folder}/etcd",
            f"--listen-client-urls={self.etcd}",
            f"--advertise-client-urls={self.etcd}",
            f"--listen-peer-urls=http://127.0.0.1:{free_port()}",
        )

    def start_controller(self, program, *arguments):
        self.spawn(
            program,
            f"--kubeconfig={self.api.kubeconfig}",
            "--leader-elect=false",
            "--secure-port=0",
            *arguments,
        )

    def start(self):
        self.start_etcd()
        self.start_api_server()
        chart = run("helm", "template", "gpu-burnin", CHART, "-n", NAMESPACE, "--include-crds")
        self.api.must_kubectl("create", "namespace", NAMESPACE)
        self.api.must_kubectl("apply", "-f", "-", stdin=chart)
        self.api.wait_for_crds()
        self.start_controller("kube-scheduler")
        controllers = "garbagecollector,job,resourcequota,serviceaccount,resourceclaim-controller"
        self.start_controller("kube-controller-manager", f"--controllers={controllers}")
        eventually(lambda: self.api.get(f"/api/v1/namespaces/{NAMESPACE}/serviceaccounts/default"))

    def start_api_server(self):
        self.spawn(
            "kube-apiserver",
            f"--etcd-servers={self.etcd}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={self.port}",
            f"--tls-cert-file={self.folder}/server.crt",
            f"--tls-private-key-file={self.folder}/server.key",
            f"--client-ca-file={self.folder}/ca.crt",
            "--authorization-mode=RBAC",
            "--service-account-issuer=https://api.test",
            f"--service-account-key-file={self.folder}/server.crt",
            f"--service-account-signing-key-file={self.folder}/server.key",
            "--service-cluster-ip-range=10.96.0.0/24",
            f"--audit-policy-file={self.folder}/audit.json",
            f"--audit-log-path={self.audit_log}",
            "--audit-log-maxsize=0",
            # No node controller runs here to lift the taint that this puts on new nodes.
            "--disable-admission-plugins=TaintNodesByCondition",
        )
        eventually(self.ready, 120)

    def ready(self):
        try:
            return self.api.session.get(self.api.server + "/readyz", timeout=10).ok
        except requests.RequestException:
            return False

    def operator_token(self, bound_to=None):
        """Has the chart's permissions and no others. It ends with the Secret `bound_to`."""
        path = f"/api/v1/namespaces/{NAMESPACE}/serviceaccounts/gpu-burnin/token"
        spec = (
            {"boundObjectRef": {"apiVersion": "v1", "kind": "Secret", "name": bound_to}} if bound_to else {}
        )
        return self.api.create(path, {"spec": spec})["status"]["token"]

    def stop(self):
        for program in list(self.processes):
            self.kill(program)
