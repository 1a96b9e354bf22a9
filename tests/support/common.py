import os
import socket
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# The sanitizers build elsewhere.
BUILD = ROOT / os.environ.get("BURNIN_BUILD", "build")
PROGRAMS = BUILD / "bin"
CHART = ROOT / "charts/gpu-burnin"
NAMESPACE = "gpu-burnin"
FAILED = "gpuburnin.io/failed"
PENDING = "gpuburnin.io/pending"
TESTING = "gpuburnin.io/testing"


def eventually(check, timeout=60):
    """Returns the first true value of `check`. The timeout only ends a test that would hang."""
    deadline = time.monotonic() + timeout
    while not (value := check()):
        assert time.monotonic() < deadline, f"still {value!r} at line {check.__code__.co_firstlineno}"
        time.sleep(0.1)
    return value


def run(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command}: {done.stdout}{done.stderr}"
    return done.stdout


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def parse_metrics(text):
    """Maps each series, as Prometheus writes it, to its value."""
    series = (line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))
    return {name: float(value) for name, value in series}
