# shellcheck shell=bash
# Where the compilers run: on this machine if it is Debian 12, and otherwise in a container.

if [[ -z ${TOOLCHAIN:-} ]]; then
  TOOLCHAIN=container
  if grep -qsx 'ID=debian' /etc/os-release && grep -qx 'VERSION_ID="12"' /etc/os-release; then TOOLCHAIN=host; fi
fi
[[ $TOOLCHAIN == host || $TOOLCHAIN == container ]] || die "TOOLCHAIN must be host or container"

# The container leaves copies of its programs that run on any Linux.
if [[ $TOOLCHAIN == container ]]; then
  PATH=$ROOT/build/portable/bin:$PATH
else
  PATH=$ROOT/build/bin:$PATH
fi
