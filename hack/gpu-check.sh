#!/usr/bin/env bash
# Builds the worker alone and tries it on this machine's GPUs. Needs no network and installs nothing.
#
# Usage: hack/gpu-check.sh           build, then clean runs, injected faults and the benchmarks
#        hack/gpu-check.sh headers   on Debian 12: gather the header-only dependencies into $HEADERS
#
# HEADERS       the folder of those dependencies (default: .gpu-headers)
# CUDA_HOME     the toolkit, 12.9 or 13 (default: that of the nvcc on PATH, or /usr/local/cuda)
# ARCHITECTURE  such as 90 (default: what nvidia-smi reports)
# BACKEND       `cpu` rehearses the same steps without a GPU
# OUT           where the logs go (default: build-gpu/logs)
set -euo pipefail
# shellcheck source=hack/lib/common.sh
source "$(dirname "$0")/lib/common.sh"
cd "$ROOT"

HEADERS=${HEADERS:-.gpu-headers}
BACKEND=${BACKEND:-cuda}
BUILD=build-gpu
OUT=${OUT:-$BUILD/logs}
CORRUPTING_FAULTS=(bitflip repeating nan lost-write swap cancelling one-unit value-dependent memory)
# Seconds for everything, the build included.
BUDGET=590
failed=()

gather_headers() {
  hack/setup.sh build
  mkdir -p "$HEADERS"
  cp -rL /usr/include/{CLI,fmt,nlohmann,xxhash.h} "$HEADERS"
  say "Take $HEADERS and the checkout to the GPU machine, and run 'make gpu-check' there."
}

find_toolkit() {
  local toolkit=${CUDA_HOME:-/usr/local/cuda}
  if [[ -z ${CUDA_HOME:-} ]] && have nvcc; then toolkit=$(dirname "$(dirname "$(realpath "$(command -v nvcc)")")"); fi
  [[ -x $toolkit/bin/nvcc ]] || die "there is no nvcc in $toolkit/bin; set CUDA_HOME"
  realpath "$toolkit"
}

find_architectures() {
  local capabilities=${ARCHITECTURE:-}
  [[ -n $capabilities ]] || capabilities=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader) ||
    die "nvidia-smi shows no GPU"
  tr -d . <<<"$capabilities" | sort -un | paste -sd ';'
}

build() {
  local toolkit architectures generator="Unix Makefiles"
  [[ -f $HEADERS/xxhash.h ]] || die "$HEADERS lacks the headers; 'make gpu-headers' gathers them on Debian 12"
  toolkit=$(find_toolkit)
  architectures=$(find_architectures)
  if have ninja; then generator=Ninja; fi
  # The warnings of a compiler that we have never seen should not waste a rare GPU.
  quietly cmake -G "$generator" -B "$BUILD" -DBURNIN_{OPERATOR,TESTS,WERROR}=OFF -DBURNIN_BENCH=ON \
    -DBURNIN_HEADERS="$(realpath "$HEADERS")" -DBURNIN_CUDA="$toolkit" -DBURNIN_CUDA_ARCHITECTURES="$architectures"
  quietly cmake --build "$BUILD" --parallel "$(nproc)"
}

seconds_left() { echo $((BUDGET - SECONDS > 1 ? BUDGET - SECONDS : 1)); }

# expect NAME PATTERN ARGUMENT...: runs the worker, whose document must match the pattern.
expect() {
  local name=$1 pattern=$2 log=$OUT/$1.log outcome=ok
  timeout --kill-after 5 "$(seconds_left)" "$BUILD/bin/burnin-worker" "${@:3}" &>"$log" || true
  if ! tail -n 1 "$log" | grep -Eq "$pattern"; then
    outcome=UNEXPECTED
    failed+=("$name")
  fi
  printf '%4ds %-16s %-10s %s\n' "$SECONDS" "$name" "$outcome" \
    "$(tail -n 1 "$log" | grep -Eo '"message":"[^"]*"' | tail -n 1 | cut -d'"' -f4)"
}

# benchmark NAME ARGUMENT...
benchmark() {
  echo
  timeout --kill-after 5 "$(seconds_left)" "$BUILD/bin/burnin-bench" "$@" --backend "$BACKEND" 2>&1 |
    tee "$OUT/$1.md" || failed+=("$1")
  echo
}

first_fingerprint() { tail -n 1 "$OUT/$1.log" | grep -Eo '"byStep":\[\[1,"[0-9a-f]+"'; }

check() {
  local fault seed=0 gpus=0 passed='"verdict":"Passed"' sdc=(sdc --backend "$BACKEND")
  mkdir -p "$OUT"
  [[ $BACKEND == cpu ]] || gpus=$(nvidia-smi --list-gpus | grep -c '^GPU') || die "nvidia-smi shows no GPU"
  expect health "$passed" health --devices "$gpus"
  expect clean "$passed" "${sdc[@]}" --devices "$gpus" --duration 40s --seed 1
  ! grep -Eq 'KernelsSkipped|UnitsMissed' "$OUT/clean.log" || failed+=(coverage)
  expect clean-again "$passed" "${sdc[@]}" --duration 1s --seed 1
  # Nodes can be compared only if two processes get the same bits.
  [[ -n $(first_fingerprint clean) && $(first_fingerprint clean) == "$(first_fingerprint clean-again)" ]] ||
    failed+=(fingerprints)
  benchmark load --rounds 2 --turn-seconds 1.5
  for fault in "${CORRUPTING_FAULTS[@]}"; do
    expect "$fault" '"reason":"DataCorruption","schema":1,"verdict":"Failed"' \
      "${sdc[@]}" --duration 1ms --seed $((++seed)) --inject "$fault"
  done
  expect slow "$passed" "${sdc[@]}" --duration 5s --load steady --inject slow
  ((gpus < 2)) || grep -q SlowDevice "$OUT/slow.log" || failed+=(slow)
  benchmark detection --small --trials 10 --clean-trials 50
}

if [[ ${1:-} == headers ]]; then
  gather_headers
  exit
fi
say "Building the worker"
build
check
echo
((${#failed[@]} == 0)) || die "failed after ${SECONDS}s: ${failed[*]}; the logs are in $OUT"
say "All passed in ${SECONDS}s; the logs are in $OUT"
