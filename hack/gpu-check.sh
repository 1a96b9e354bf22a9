#!/usr/bin/env bash
# Builds the worker alone and tries it on this machine's GPUs, within 9 minutes. Needs no network, installs nothing,
# and leaves one archive, gpu-check.tar.gz, with SUMMARY.md on top.
#
# Usage: hack/gpu-check.sh           every check, the most telling first
#        hack/gpu-check.sh sdc       only health and the sdc test
#        hack/gpu-check.sh training  only the training test, with its slower benchmarks too
#
# CUDA_HOME     the toolkit, 12.9 or 13 (default: that of the nvcc on PATH, or /usr/local/cuda)
# ARCHITECTURE  such as 90 (default: what nvidia-smi reports)
# BACKEND       `cpu` rehearses the same steps without a GPU
# BUDGET        the seconds for everything (default: 540)
# BUILD         the build folder (default: build-gpu)
# HEADERS       the header-only dependencies (default: .gpu-headers, or else the system's)
# OUT           the archive's folder (default: $BUILD)
#
# Exit code: 0 if every check passed, 1 if one failed, and otherwise 3 if one had no time.
set -uo pipefail
# shellcheck source=hack/lib/common.sh
source "$(dirname "$0")/lib/common.sh"
# shellcheck source=hack/gpu-check/record.sh
source "$ROOT/hack/gpu-check/record.sh"
# shellcheck source=hack/gpu-check/build.sh
source "$ROOT/hack/gpu-check/build.sh"
# shellcheck source=hack/gpu-check/checks.sh
source "$ROOT/hack/gpu-check/checks.sh"
cd "$ROOT" || exit

BACKEND=${BACKEND:-cuda}
BUDGET=${BUDGET:-540}
BUILD=$(realpath -m "${BUILD:-build-gpu}")
HEADERS=$(realpath -m "${HEADERS:-.gpu-headers}")
OUT=${OUT:-$BUILD}
[[ $BACKEND =~ ^(cpu|cuda)$ ]] || die "BACKEND is '$BACKEND'; choose cpu or cuda"
[[ $BUDGET =~ ^[1-9][0-9]*$ ]] || die "BUDGET is '$BUDGET'; give a number of seconds"

case ${1:-} in
  '') stages=(sdc_basics training_basics sdc_faults sdc_load training_variants sdc_detection training_stopping) ;;
  sdc) stages=(sdc_basics sdc_faults sdc_load sdc_detection) ;;
  training) stages=(training_basics training_variants training_stopping training_benchmarks) ;;
  *) die "unknown part '$1'; choose sdc or training" ;;
esac

GPUS=0
if [[ $BACKEND == cuda ]]; then
  GPUS=$(timeout 30 nvidia-smi --list-gpus | grep -c '^GPU') ||
    die "nvidia-smi shows no GPU; BACKEND=cpu rehearses without one"
fi

open_record
note_machine
build || exit
for stage in "${stages[@]}"; do "check_$stage"; done
