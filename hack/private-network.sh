#!/usr/bin/env bash
# Runs a command, as the calling user, in a new network namespace that has only loopback.
#
# Usage: hack/private-network.sh COMMAND...
set -euo pipefail
# shellcheck source=hack/lib/common.sh
source "$(dirname "$0")/lib/common.sh"

# shellcheck disable=SC2016
isolated=(unshare --net sh -ec 'ip link set lo up; exec "$@"' -)
if ((EUID == 0)); then
  exec "${isolated[@]}" "$@"
fi
as_root env PATH="$PATH" HOME="$HOME" USER="$(id -un)" LOGNAME="$(id -un)" \
  ${MPI_OPERATOR_BIN:+"MPI_OPERATOR_BIN=$MPI_OPERATOR_BIN"} \
  "${isolated[@]}" setpriv --reuid "$(id -u)" --regid "$(id -g)" --init-groups "$@"
