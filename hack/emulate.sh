#!/usr/bin/env bash
# Runs a command, as root, where programs of another architecture start under QEMU.
# QEMU is registered in a new user namespace, so the rest of the machine is not affected.
#
# Usage: hack/emulate.sh ARCH COMMAND...
set -euo pipefail
# shellcheck source=hack/lib/common.sh
source "$(dirname "$0")/lib/common.sh"
# shellcheck source=hack/lib/architectures.sh
source "$ROOT/hack/lib/architectures.sh"

(($# > 1)) || die "usage: hack/emulate.sh ARCH COMMAND..."
arch=$1
shift
check_architectures "$arch"
((EUID == 0)) || die "emulation needs root"
if machine_runs "$arch"; then exec "$@"; fi

name=qemu-${GNU_MACHINE[$arch]}
qemu=$(qemu_for "$arch")
[[ -x $qemu ]] || die "QEMU is missing; run 'hack/setup.sh cross'"
# Debian's rule, with our copy of QEMU. The flag F keeps it open, so that it serves inside a chroot.
IFS=: read -r _ _ _ _ magic mask _ < <(grep '^:' "$TOOLS/debian/qemu/usr/lib/binfmt.d/$name.conf")
rule=":$name:M::$magic:$mask:$qemu:F"

# Only a process outside a namespace may map every user into it. The holder ends with this script.
coproc unshare --user --mount sh -c 'echo ready; read -r _'
holder=$COPROC_PID
read -r _ <&"${COPROC[0]}" || die "could not make a user namespace"
for map in uid_map gid_map; do
  awk '{ print $1, $1, $3 }' "/proc/self/$map" >"/proc/$holder/$map"
done
inside=(nsenter --target "$holder" --user --mount --wd="$PWD")

"${inside[@]}" mount -t binfmt_misc binfmt_misc /proc/sys/fs/binfmt_misc 2>/dev/null ||
  die "emulating $arch privately needs Linux 6.7. Install qemu-user-static, which registers QEMU for the whole machine."
printf %s "$rule" | "${inside[@]}" tee /proc/sys/fs/binfmt_misc/register >/dev/null
"${inside[@]}" "$@"
