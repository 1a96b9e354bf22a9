"""Stands in for burnin-worker where a test needs GPUs or a worker that misbehaves.

A script has any of: say (lines), wait ("signal" or "forever"), document (fields of a passing one),
last_line (in its place), complain (to standard error, afterwards), exit, crash.
"""

import json
import os
import signal
import sys

folder = os.path.dirname(__file__)
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
with open(f"{folder}/scripts.json") as scripts_file, open(f"{folder}/calls", "a+") as calls:
    scripts = json.load(scripts_file)
    calls.seek(0)
    script = scripts[min(len(calls.readlines()), len(scripts) - 1)]
    print(json.dumps({"arguments": sys.argv[1:], "env": dict(os.environ), "pid": os.getpid()}), file=calls)

for line in script.get("say", []):
    sys.stdout.buffer.write(line.encode(errors="surrogateescape") + b"\n")
sys.stdout.flush()
if script.get("wait") == "signal":
    signal.sigwait([signal.SIGTERM])
while script.get("wait") == "forever":
    signal.pause()
if script.get("crash"):
    os.kill(os.getpid(), signal.SIGKILL)

passing = {"schema": 1, "verdict": "Passed", "reason": "Passed", "measurements": {"gflopsPerNode": 41.5}}
document = passing | script.get("document", {})
print(script.get("last_line", json.dumps(document)), flush=True)
print(script.get("complain", ""), end="", file=sys.stderr)
sys.exit(script.get("exit", {"Passed": 0, "Failed": 1, "Inconclusive": 3}[document["verdict"]]))
