"""Debian's Slurm with several nodes on this machine. Run it in hack/private-network.sh."""

import contextlib
import getpass
import os
import secrets
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.common import PROGRAMS, eventually, run

NODES = ["n1", "n2", "n3", "n4"]
CONFIG = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
MailProg=/bin/true
ReturnToService=2
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
{nodes}
PartitionName=gpu Nodes=ALL Default=YES State=UP
"""


@pytest.fixture(scope="session")
def slurm():
    """The environment in which Slurm's commands, and burnin, are found."""
    assert [name for _, name in socket.if_nameindex() if is_up(name)] == ["lo"], "use hack/private-network.sh"
    # Slurm resolves no IPv4 address on a machine whose only one is 127.0.0.1.
    run("ip", "address", "replace", "127.0.0.2/8", "dev", "lo")
    # The path of a socket has to be short.
    with tempfile.TemporaryDirectory(prefix="slurm") as name, contextlib.ExitStack() as daemons:
        folder = Path(name)
        env = os.environ | {
            "SLURM_CONF": str(folder / "slurm.conf"),
            "PATH": f"{PROGRAMS}:{os.environ['PATH']}:/usr/sbin",
        }

        def start(*command):
            process = subprocess.Popen(command, env=env, cwd=folder)
            daemons.callback(process.wait)
            daemons.callback(process.terminate)

        nodes = [
            f"NodeName={node} NodeHostname={node} NodeAddr=127.0.0.1 Port={7001 + number}"
            for number, node in enumerate(NODES)
        ]
        host = socket.gethostname().split(".")[0]
        config = CONFIG.format(host=host, user=getpass.getuser(), folder=folder, nodes="\n".join(nodes))
        (folder / "slurm.conf").write_text(config)
        (folder / "key").write_bytes(secrets.token_bytes(64))
        (folder / "key").chmod(0o600)
        files = ("--key-file=key", "--pid-file=munged.pid", "--seed-file=seed", f"--socket={folder}/munge")
        start("munged", "--foreground", "--force", *files)
        eventually(lambda: (folder / "munge").exists())
        start("slurmctld", "-D")
        for node in NODES:
            start("slurmd", "-D", "-N", node)
        eventually(lambda: run("sinfo", "-hN", "-o", "%T", env=env).split() == ["idle"] * len(NODES))
        yield env
        run("scancel", "--partition", "gpu", env=env)


def is_up(interface):
    return bool(run("ip", "-oneline", "link", "show", "up", "dev", interface))
