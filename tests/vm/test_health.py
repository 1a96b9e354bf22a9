"""The health test and the watch, on a real kernel's sysfs and log."""

import struct

from vm.machine import SPARE_CARD, SPARE_PORT, devices_of, findings_of, verdict_of

BAD_TLP = 1 << 6
MALFORMED_TLP = 1 << 18


def watch(machine, script, flags=""):
    """Returns the document of a test during which `script` runs."""
    machine.run(f"cat >/tmp/script <<'END'\nset -e\n{script}\necho finished\nEND")
    return machine.work(f"custom --devices 0 --arg sh --arg /tmp/script --pass finished {flags}")


def injection(function, uncorrectable=0, correctable=0):
    """A script that has aer_inject raise an error, and waits until the kernel has dealt with it."""
    bus, device = (int(part, 16) for part in function.removesuffix(".0").split(":")[1:])
    record = struct.pack("<BBBx7I", bus, device, 0, uncorrectable, correctable, 0, 0, 0, 0, 0)
    escaped = "".join(f"\\{byte:03o}" for byte in record)
    last_words = "device recovery" if uncorrectable else "BadTLP"
    return f"""dmesg -c >/dev/null
        printf '{escaped}' >/tmp/error; dd bs=32 if=/tmp/error of=/dev/aer_inject
        until dmesg | grep -q '{last_words}'; do sleep 0.1; done"""


def adapters_in(document):
    parts = [part for part in document["inventory"] if part["kind"] == "adapter"]
    return {name: part["values"] for part in parts for name in part["names"]}


def test_health_reads_the_ports_and_the_inventory(node):
    node.run("/opt/bin/ip link set eth3 down")

    document = node.work("health --devices 0")

    assert verdict_of(document) == "Passed"
    assert (document["measurements"]["portsChecked"], document["measurements"]["portsActive"]) == (2, 1)
    assert (
        devices_of(document)["rxe0/1"]["uuid"] == node.run("cat /sys/class/infiniband/rxe0/node_guid").strip()
    )
    adapters = adapters_in(document)
    assert {"linkLayer": "Ethernet", "portsUp": "1", "mtu": "4200"}.items() <= adapters["rxe0"].items()
    assert adapters["rxe1"]["portsUp"] == "0"
    [machine] = [part["values"] for part in document["inventory"] if part["kind"] == "node"]
    assert machine["kernel"] == node.run("uname -r").strip()


def test_a_port_that_goes_down_under_any_test_is_a_doubt(node):
    document = watch(node, "/opt/bin/ip link set eth3 down")

    assert verdict_of(document) == "Inconclusive/PortDown"
    assert "rxe1/1" in document["message"]


def test_a_corrected_pcie_error_is_a_warning(node):
    document = watch(node, injection(SPARE_CARD, correctable=BAD_TLP), "--kernel-log")

    assert verdict_of(document) == "Passed"
    assert findings_of(document) == [(SPARE_CARD, "PcieErrors")]


def test_a_fatal_pcie_error_at_the_port_fails_and_is_remembered(node):
    document = watch(node, injection(SPARE_PORT, uncorrectable=MALFORMED_TLP))
    assert verdict_of(document) == "Failed/PcieFault"
    assert findings_of(document) == [(SPARE_CARD, "PcieFault")]

    document = watch(node, "true")
    assert verdict_of(document) == "Passed"
    assert findings_of(document, earlier=True) == [(SPARE_CARD, "EarlierFault")]


def test_a_fatal_pcie_error_of_the_card_fails(pair):
    # The other machine, since a card does not survive the reset that follows one.
    document = watch(pair[1], injection(SPARE_CARD, uncorrectable=MALFORMED_TLP))

    assert verdict_of(document) == "Failed/PcieFault"


def test_a_machine_check_shows_in_the_kernels_log_where_that_is_granted(node):
    corrected = """cd /sys/kernel/debug/mce-inject
        echo sw >flags; echo 0x9000000000000005 >status; echo 0 >bank
        for try in $(seq 600); do dmesg | grep -q 'Hardware Error' && break; sleep 0.1; done"""

    assert findings_of(watch(node, corrected, "--kernel-log")) == [("host", "HostErrors")]
    assert ("host", "EarlierFault") in findings_of(watch(node, "true", "--kernel-log"), earlier=True)
    assert ("host", "EarlierFault") not in findings_of(watch(node, "true"), earlier=True)
