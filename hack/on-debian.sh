#!/usr/bin/env bash
# Runs a command in the repository root on Debian 12: here if this is one, and otherwise in a container.
#
# Usage: hack/on-debian.sh COMMAND...
#
# TOOLCHAIN       host or container, to choose
# BUILDER, BASE   as for hack/images.sh
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=hack/lib/common.sh
source "$(dirname "$0")/lib/common.sh"
# shellcheck source=hack/lib/toolchain.sh
source "$ROOT/hack/lib/toolchain.sh"
# shellcheck source=hack/lib/architectures.sh
source "$ROOT/hack/lib/architectures.sh"
# shellcheck source=hack/images/builder.sh
source "$ROOT/hack/images/builder.sh"
# shellcheck source=hack/images/base.sh
source "$ROOT/hack/images/base.sh"

IMAGE=localhost/gpu-burnin/toolchain:12

(($#)) || die "usage: hack/on-debian.sh COMMAND..."
cd "$ROOT"
[[ $TOOLCHAIN == container ]] || exec "$@"

mkdir -p "$TOOLS/home"
choose_builder
base=$(provide_base)
say "Preparing $IMAGE with $BUILDER; the first time takes minutes"
quietly builder_build hack/images/toolchain.Dockerfile "$IMAGE" "$base" hack || die "could not build $IMAGE"
# shellcheck disable=SC2016
builder_run "$IMAGE" sh -ec 'cd "$0"; "$@"; hack/portable.sh' "$ROOT" "$@"
