"""A real Prometheus, asked as Grafana asks it."""

import json
import re
import subprocess
import time

import requests

from support.common import CHART, eventually, free_port

RULES = CHART / "alerts/rules.yaml"
DASHBOARDS = {path.stem: json.loads(path.read_text()) for path in sorted(CHART.glob("dashboards/*.json"))}
GRAFANAS_OWN = {"__rate_interval": "1m", "__range": "1h"}


def filled(text, variables):
    return re.sub(r"\$(\w+)", lambda name: (GRAFANAS_OWN | variables)[name[1]], text)


class Prometheus:
    def __init__(self, folder, targets):
        self.address = f"127.0.0.1:{free_port()}"
        self.session = requests.Session()
        self.session.trust_env = False
        job = {"job_name": "gpu-burnin", "static_configs": [{"targets": targets}]}
        config = {"global": {"scrape_interval": "500ms"}, "scrape_configs": [job], "rule_files": [str(RULES)]}
        (folder / "prometheus.yaml").write_text(json.dumps(config))
        self.process = subprocess.Popen(
            ["prometheus", "--config.file=prometheus.yaml", "--storage.tsdb.path=tsdb"]
            + [f"--web.listen-address={self.address}", "--log.level=warn"],
            cwd=folder,
        )

    def is_ready(self):
        try:
            return self.session.get(f"http://{self.address}/-/ready", timeout=30).ok
        except requests.ConnectionError:
            return False

    def ask(self, path, parameters):
        eventually(self.is_ready)
        reply = self.session.get(f"http://{self.address}/api/v1/{path}", params=parameters, timeout=30)
        assert reply.ok, f"{parameters}: {reply.text}"
        return reply.json()["data"]

    def now(self, query):
        """Maps the label values of each series, in the order of their names, to its value."""
        found = self.ask("query", {"query": query})["result"]
        return {tuple(each["metric"].values()): float(each["value"][1]) for each in found}

    def panel(self, target, variables):
        """The series of one of a panel's queries."""
        query = {"query": filled(target["expr"], variables)}
        if not target["range"]:
            return self.ask("query", query)["result"]
        end = time.time()
        return self.ask("query_range", query | {"start": end - 120, "end": end, "step": 0.5})["result"]

    def choices(self, variable, variables):
        series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
        return self.ask(f"label/{label}/values", {"match[]": filled(series, variables)})

    def stop(self):
        self.process.kill()
        self.process.wait()
