"""A virtual machine with a shell on its serial port. Its only network is cables to another such machine."""

import itertools
import json
import os
import select
import subprocess

# Only so that a hang ends in a failed test, even on a loaded host.
PATIENCE = 600
# A network card that has no cable and is there to have PCIe errors, and the root port above it.
SPARE_CARD = "0000:01:00.0"
SPARE_PORT = "0000:00:01.0"


class Machine:
    def __init__(self, kernel, initramfs, number, cables):
        """`cables` are sockets, which become eth1, eth2 and so on."""
        command = ["qemu-system-x86_64", "-accel", "tcg", "-machine", "q35", "-m", "512", "-nic", "none"]
        command += ["-nodefaults", "-no-reboot", "-display", "none", "-serial", "stdio"]
        command += ["-kernel", kernel, "-initrd", initramfs]
        command += ["-append", "console=ttyS0 loglevel=0 panic=-1 mitigations=off"]
        for slot, cable in enumerate([None, *cables]):
            card = f"virtio-net-pci,bus=port{slot},mac=52:54:00:00:{number:02}:{slot:02},romfile="
            command += ["-device", f"pcie-root-port,id=port{slot},chassis={slot + 1},hotplug=off"]
            if cable:
                command += ["-netdev", f"socket,id=cable{slot},fd={cable.fileno()}"]
            command += ["-device", card + (f",netdev=cable{slot}" if cable else ",aer=on")]
        self.qemu = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[each.fileno() for each in cables],
        )
        self.jobs = itertools.count()

    def stop(self):
        self.qemu.kill()
        self.qemu.communicate()

    def read_until(self, mark):
        output = b""
        while not output.endswith(mark):
            ready, _, _ = select.select([self.qemu.stdout], [], [], PATIENCE)
            chunk = os.read(self.qemu.stdout.fileno(), 65536) if ready else b""
            assert chunk, f"the machine has stopped after printing: {output.decode(errors='replace')}"
            output += chunk
        return output.removesuffix(mark).decode(errors="replace")

    def run(self, script):
        """Returns the output of a script that must succeed."""
        self.qemu.stdin.write(f'(set -e; {script}\n) </dev/null 2>&1; echo " $? ended"\n'.encode())
        self.qemu.stdin.flush()
        output, code = self.read_until(b" ended\n").rsplit(" ", 1)
        assert code == "0", f"{script}: {output}"
        return output

    def start(self, arguments, before=""):
        """Starts burnin-worker. `before` goes in front of it, as variables do."""
        return Job(self, f"/tmp/job-{next(self.jobs)}", f"{before} burnin-worker {arguments}")

    def work(self, arguments, before=""):
        return self.start(arguments, before).document()


class Job:
    def __init__(self, machine, log, command):
        self.machine, self.log = machine, log
        machine.run(f"(set +e; {command}; touch {log}.done) >{log} 2>&1 &")

    def await_output(self, text):
        self.machine.run(f"until grep -qe '{text}' {self.log} || [ -e {self.log}.done ]; do sleep 0.2; done")

    def document(self):
        output = self.machine.run(f"until [ -e {self.log}.done ]; do sleep 0.5; done; cat {self.log}")
        # pytest shows it if the test fails.
        print(output)
        return json.loads(output.splitlines()[-1])


def verdict_of(document):
    return "Passed" if document["verdict"] == "Passed" else f"{document['verdict']}/{document['reason']}"


def devices_of(document):
    return {device["name"]: device for device in document.get("devices", [])}


def findings_of(document, earlier=False):
    """Those of the test itself, or those that earlier tests on the same machine have left."""
    return [
        (finding["device"], finding["reason"])
        for finding in document.get("findings", [])
        if (finding["reason"] == "EarlierFault") == earlier
    ]
