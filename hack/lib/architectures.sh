# shellcheck shell=bash
# The architectures that the images and packages are built for, by Debian's and Kubernetes' names.

declare -A GNU_MACHINE=([amd64]=x86_64 [arm64]=aarch64)

# shellcheck disable=SC2034
case $(uname -m) in
  aarch64) HOST_ARCH=arm64 CROSS_ARCH=amd64 ;;
  *) HOST_ARCH=amd64 CROSS_ARCH=arm64 ;;
esac

check_architectures() {
  local arch
  for arch; do
    [[ -v GNU_MACHINE[$arch] ]] || die "cannot build for '$arch'; choose from ${!GNU_MACHINE[*]}"
  done
}

# Prints where the programs and images of an architecture are built, relative to the repository root.
build_folder() { if [[ $1 == "$HOST_ARCH" ]]; then echo build; else echo "build/$1"; fi; }

qemu_for() { echo "$TOOLS/debian/qemu/usr/bin/qemu-${GNU_MACHINE[$1]}-static"; }

# Whether the machine itself starts programs of that architecture, inside a chroot too.
machine_runs() { [[ $1 == "$HOST_ARCH" ]] || grep -qs '^flags: .*F' "/proc/sys/fs/binfmt_misc/qemu-${GNU_MACHINE[$1]}"; }
