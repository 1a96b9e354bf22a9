#!/usr/bin/env bash
# Builds the worker alone and tries it on this machine's GPUs. Needs no network and installs nothing.
#
# Usage: hack/gpu-check.sh           build, then clean runs, injected faults and the benchmarks
#        hack/gpu-check.sh sdc       only the health and sdc tests
#        hack/gpu-check.sh training  only the training test; python3 needs PyTorch 2.11 or later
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
# Seconds for each part. The first includes the build.
BUDGET=590
deadline=$BUDGET
PASSED='"verdict":"Passed"'
# A GPU node's traits come between the last two.
CORRUPT='"reason":"DataCorruption","schema":1,.*"verdict":"Failed"'
gpus=0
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

seconds_left() { echo $((deadline - SECONDS > 1 ? deadline - SECONDS : 1)); }

# expect NAME PATTERN ARGUMENT...: runs the worker, whose document must match the pattern.
expect() {
  local name=$1 pattern=$2 log=$OUT/$1.log outcome=ok
  timeout --kill-after 5 "$(seconds_left)" "$BUILD/bin/burnin-worker" "${@:3}" &>"$log" || true
  if ! tail -n 1 "$log" | grep -Eq "$pattern"; then
    outcome=UNEXPECTED
    failed+=("$name")
  fi
  printf '%4ds %-22s %-10s %s\n' "$SECONDS" "$name" "$outcome" \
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

check_sdc() {
  local fault seed=0 sdc=(sdc --backend "$BACKEND")
  expect health "$PASSED" health --devices "$gpus"
  expect clean "$PASSED" "${sdc[@]}" --devices "$gpus" --duration 40s --seed 1
  ! grep -Eq 'KernelsSkipped|UnitsMissed' "$OUT/clean.log" || failed+=(coverage)
  expect clean-again "$PASSED" "${sdc[@]}" --duration 1s --seed 1
  # Nodes can be compared only if two processes get the same bits.
  [[ -n $(first_fingerprint clean) && $(first_fingerprint clean) == "$(first_fingerprint clean-again)" ]] ||
    failed+=(fingerprints)
  benchmark load --rounds 2 --turn-seconds 1.5
  for fault in "${CORRUPTING_FAULTS[@]}"; do
    expect "$fault" "$CORRUPT" "${sdc[@]}" --duration 1ms --seed $((++seed)) --inject "$fault"
  done
  expect slow "$PASSED" "${sdc[@]}" --duration 5s --load steady --inject slow
  ((gpus < 2)) || grep -q SlowDevice "$OUT/slow.log" || failed+=(slow)
  benchmark detection --small --trials 10 --clean-trials 50
}

# A run's fingerprints, as the reference `clean`.
save_reference() {
  tail -n 1 "$OUT/$1.log" | python3 -c 'import json, sys
entry = json.load(sys.stdin)["fingerprints"] | {"about": {}}
print(json.dumps({"schema": 1, "campaign": "gpu-check", "entries": [entry]}))' >"$OUT/clean.json" ||
    failed+=(reference)
}

check_training() {
  local model precision mode fault size=Small precisions=(FP32 TF32 FP16)
  local train=(training --devices "$gpus" --steps 20 --fingerprint-interval 10 --warmup-steps 5)
  export PYTHONPATH=$ROOT/workload-images/training BURNIN_REFERENCES=$OUT
  if [[ $BACKEND == cpu ]]; then
    size=Tiny precisions=(FP16 BF16)
  else
    expect train-Fill "$PASSED" "${train[@]}" --size Fill
    expect train-FP8 "$PASSED|PrecisionUnsupported" "${train[@]}" --size Small --model GEMM --precision FP8
    expect train-memory '"reason":"OutOfMemory"' "${train[@]}" --size Small --batch-size 100000
  fi
  train+=(--size "$size")
  for model in GPT BERT LSTM ResNet DLRM GEMM; do expect "train-$model" "$PASSED" "${train[@]}" --model "$model"; done
  for precision in "${precisions[@]}"; do expect "train-$precision" "$PASSED" "${train[@]}" --precision "$precision"; done
  for mode in Concurrent Distributed; do
    expect "$mode" "$PASSED" "${train[@]}" --mode "$mode"
    save_reference "$mode"
    # With one GPU, only the reference can show a fault.
    expect "$mode-again" '"referenceSteps":2.*'"$PASSED" "${train[@]}" --mode "$mode" --reference clean
    for fault in bitflip stray-flip; do
      expect "$mode-$fault" "$CORRUPT" "${train[@]}" --mode "$mode" --reference clean --inject "$fault"
    done
  done
  timeout --kill-after 5 "$(seconds_left)" python3 -m bench.training overhead detection stopping --trials 10 \
    --backend "$BACKEND" --worker "$BUILD/bin/burnin-worker" 2>&1 | tee "$OUT/training.md" || failed+=(training)
}

case ${1:-} in
  headers)
    gather_headers
    exit
    ;;
  '') parts=(sdc training) ;;
  sdc | training) parts=("$1") ;;
  *) die "unknown part '$1'; choose from sdc, training and headers" ;;
esac
say "Building the worker"
build
mkdir -p "$OUT"
[[ $BACKEND == cpu ]] || gpus=$(nvidia-smi --list-gpus | grep -c '^GPU') || die "nvidia-smi shows no GPU"
for part in "${parts[@]}"; do
  "check_$part"
  deadline=$((SECONDS + BUDGET))
done
echo
((${#failed[@]} == 0)) || die "failed after ${SECONDS}s: ${failed[*]}; the logs are in $OUT"
say "All passed in ${SECONDS}s; the logs are in $OUT"
