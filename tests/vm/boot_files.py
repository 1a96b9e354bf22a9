"""Debian's kernel, and a root file system with the worker and perftest."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from support.common import PROGRAMS, ROOT, run

KERNELS = ROOT / ".tools/vm"
MODULES = ["virtio_pci", "virtio_net", "crc32_generic", "rdma_rxe", "sch_tbf", "aer_inject", "mce-inject"]
TOOLS = [
    "ip",
    "rdma",
    "tc",
    "ib_write_bw",
    "ib_read_lat",
    "dropbear",
    "dbclient",
    "dropbearkey",
    "dropbearconvert",
]
SEARCHED = "/usr/sbin:/usr/bin:/sbin:/bin:/usr/lib/dropbear"

INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/opt/bin:/bin HOME=/root
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t debugfs debugfs /sys/kernel/debug
mount -t devtmpfs devtmpfs /dev
for module in /modules/*; do insmod $module; done
stty raw -echo
echo booted
# Through a pipe, so that the shell shows no prompt.
dd bs=4096 | sh
"""


def kernel():
    """Returns the folder of the unpacked package, which is fetched once and never installed."""
    package = re.search(r"Depends: (\S+)", run("apt-cache", "depends", "linux-image-amd64"))[1]
    folder = KERNELS / package
    if not folder.exists():
        KERNELS.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=KERNELS) as scratch:
            run("apt-get", "download", package, cwd=scratch)
            unpacked = Path(scratch) / "unpacked"
            run("dpkg-deb", "--extract", *Path(scratch).glob("*.deb"), unpacked)
            run(tool("depmod"), "--basedir", unpacked, version_in(unpacked))
            unpacked.rename(folder)
    return folder


def tool(name):
    path = shutil.which(name, path=SEARCHED)
    assert path, f"{name} is missing; run hack/setup.sh build vm"
    return Path(path)


def version_in(folder):
    return next(folder.glob("lib/modules/*")).name


def copy(source, root, place=None):
    target = root / str(place or source).lstrip("/")
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def copy_with_libraries(source, root, place=None):
    copy(source, root, place)
    for library in re.findall(r"(/\S+) \(0x", run("ldd", source)):
        copy(library, root)


def add_modules(root, folder):
    """Numbered, so that each is loaded after those that it needs."""
    plan = run(tool("modprobe"), "-d", folder, "-S", version_in(folder), "--show-depends", "--all", *MODULES)
    for number, module in enumerate(dict.fromkeys(re.findall(r"^insmod (\S+)", plan, re.MULTILINE))):
        copy(module, root, f"modules/{number:02}-{Path(module).name}")


def make(folder, hosts):
    """Returns the paths of the kernel and of its initramfs. `hosts` maps names to addresses."""
    root, unpacked = folder / "root", kernel()
    copy(tool("busybox"), root, "bin/busybox")
    for program in [PROGRAMS / "burnin-worker", *map(tool, TOOLS)]:
        copy_with_libraries(program, root, f"opt/bin/{program.name}")
    copy_with_libraries(next(Path("/usr/lib").glob("*/libibverbs/librxe-*.so")), root)
    copy("/etc/libibverbs.d/rxe.driver", root)
    add_modules(root, unpacked)
    for name in ("proc", "sys", "dev", "tmp", "root"):
        (root / name).mkdir(mode=0o700)
    (root / "etc/passwd").write_text("root:x:0:0::/root:/bin/sh\n")
    (root / "etc/hosts").write_text("".join(f"{address} {name}\n" for name, address in hosts.items()))
    (root / "hostfile").write_text("".join(f"{name} slots=1\n" for name in hosts))
    run("openssl", "ecparam", "-genkey", "-noout", "-name", "prime256v1", "-out", root / "key")
    (root / "init").write_text(INIT)
    (root / "init").chmod(0o755)
    with open(folder / "initramfs", "wb") as archive:
        pack = "find . | cpio --quiet --create --format newc --owner 0:0"
        subprocess.run(pack, shell=True, cwd=root, stdout=archive, check=True)
    return next(unpacked.glob("boot/vmlinuz-*")), folder / "initramfs"
