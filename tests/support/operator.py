import subprocess

import requests

from support.common import PROGRAMS, eventually, free_port, parse_metrics

PROGRAM = PROGRAMS / "burnin-operator"
IMPATIENT = {"start_grace": "6s", "device_grace": "2s"}


class Operator:
    def __init__(self, kubeconfig, log_path, **flags):
        self.address = f"127.0.0.1:{free_port()}"
        self.log_path = log_path
        flags = {"kubeconfig": kubeconfig, "metrics_address": self.address} | IMPATIENT | flags
        arguments = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]
        with open(log_path, "w") as log:
            self.process = subprocess.Popen([PROGRAM, *arguments], stderr=log)

    def log(self):
        return self.log_path.read_text()

    def fetch(self, path, **headers):
        eventually(lambda: " started " in self.log())
        with requests.Session() as session:
            session.trust_env = False
            return session.get(f"http://{self.address}{path}", headers=headers, timeout=30)

    def metrics(self):
        return parse_metrics(self.fetch("/metrics").text)

    def writes(self):
        return self.metrics().get('gpuburnin_operator_actions_total{outcome="done"}', 0)

    def decided_at(self):
        return self.metrics()["gpuburnin_operator_last_decision_timestamp_seconds"]

    def wait_until_working(self):
        eventually(self.decided_at)
        return self

    def let_it_think(self):
        """Gives it time to do what it should not."""
        since = self.decided_at()
        eventually(lambda: self.decided_at() > since + 2)

    def kill(self):
        self.process.kill()
        self.process.wait()
