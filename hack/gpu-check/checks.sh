# shellcheck shell=bash
# What is tried. Each limit is several times what the check should take, and only keeps a hang from costing the rest.

PASSED='"verdict":"Passed"'
# A GPU node's traits come between the last two.
CORRUPT='"reason":"DataCorruption","schema":1,.*"verdict":"Failed"'
CORRUPTING_FAULTS=(bitflip repeating nan lost-write swap cancelling one-unit value-dependent memory)

# sdc NAME PATTERN ARGUMENT...
sdc() { check "$1" 45 "$2" "$BUILD/bin/burnin-worker" sdc --backend "$BACKEND" --devices "$GPUS" "${@:3}"; }

first_fingerprint() { tail -n 1 "$LOGS/$1.log" | grep -Eo '"byStep":\[\[1,"[0-9a-f]+"'; }

check_sdc_basics() {
  check health 30 "$PASSED" "$BUILD/bin/burnin-worker" health --devices "$GPUS" --watch-period 200ms
  sdc clean "$PASSED" --duration 10s --seed 1 || return
  check every-kernel-and-sm 5 '' bash -c '! grep -Eo "KernelsSkipped|UnitsMissed" "$@"' _ "$LOGS/clean.log"
  sdc clean-again "$PASSED" --duration 1ms --seed 1 || return
  # Nodes can be compared only if two processes get the same bits.
  check same-fingerprints 5 '' test "$(first_fingerprint clean || echo none)" = "$(first_fingerprint clean-again)"
}

check_sdc_faults() {
  local fault seed=0
  for fault in "${CORRUPTING_FAULTS[@]}"; do
    alongside sdc "$fault" "$CORRUPT" --duration 1ms --memory-percent 5 --seed $((++seed)) --inject "$fault" \
      --share-gpus
  done
  wait
  # Only its siblings show that a GPU is slow.
  ((GPUS < 2)) || sdc slow "SlowDevice.*$PASSED" --duration 5s --load steady --inject slow
}

# A default run is five such cycles of two minutes.
check_sdc_load() {
  check bench-load 260 '' "$BUILD/bin/burnin-bench" load --backend "$BACKEND" --run-seconds 120 --rounds 2 \
    --turn-seconds 0.5
}

check_sdc_detection() {
  check bench-detection 60 '' "$BUILD/bin/burnin-bench" detection --backend "$BACKEND" --small --trials 3 \
    --clean-trials 15
}

with_pytorch() { PYTHONPATH=$ROOT/workload-images/training${PYTHONPATH:+:$PYTHONPATH} BURNIN_REFERENCES=$LOGS "$@"; }

# train NAME PATTERN SIZE ARGUMENT...
train() {
  with_pytorch check "train-$1" 90 "$2" "$BUILD/bin/burnin-worker" training --devices "$GPUS" --steps 20 \
    --fingerprint-interval 10 --warmup-steps 5 --share-gpus --size "${@:3}"
}

small_size() { [[ $BACKEND == cpu ]] && echo Tiny || echo Small; }

# With one GPU, only a reference from an earlier run can show a fault.
train_against_reference() {
  local mode=$1 reference=${1,,} fault
  train "$mode" "$PASSED" "$(small_size)" --mode "$mode" || return
  tail -n 1 "$LOGS/train-$mode.log" | python3 -c 'import json, sys
entry = json.load(sys.stdin)["fingerprints"] | {"about": {}}
print(json.dumps({"schema": 1, "campaign": "gpu-check", "entries": [entry]}))' >"$LOGS/$reference.json"
  set -- "$(small_size)" --mode "$mode" --reference "$reference"
  alongside train "$mode-again" '"referenceSteps":2.*'"$PASSED" "$@"
  for fault in bitflip stray-flip; do alongside train "$mode-$fault" "$CORRUPT" "$@" --inject "$fault"; done
  wait
}

check_training_basics() {
  alongside train_against_reference Concurrent
  alongside train_against_reference Distributed
  wait
}

check_training_variants() {
  local model precision precisions=(FP32 TF32 FP16)
  [[ $BACKEND == cuda ]] || precisions=(FP16 BF16)
  for model in GPT BERT LSTM ResNet DLRM GEMM; do alongside train "$model" "$PASSED" "$(small_size)" --model "$model"; done
  for precision in "${precisions[@]}"; do
    alongside train "$precision" "$PASSED" "$(small_size)" --precision "$precision"
  done
  [[ $BACKEND == cpu ]] || alongside train FP8 "$PASSED|PrecisionUnsupported" Small --model GEMM --precision FP8
  wait
  [[ $BACKEND == cuda ]] || return
  # These take all of a GPU's memory.
  train Fill "$PASSED" Fill
  train memory '"reason":"OutOfMemory"' Small --batch-size 100000
}

# training_benchmark NAME SECONDS
training_benchmark() {
  with_pytorch check "bench-training-$1" "$2" '' python3 -m bench.training "$1" --trials 10 --backend "$BACKEND" \
    --worker "$BUILD/bin/burnin-worker"
}

check_training_stopping() { training_benchmark stopping 60; }

check_training_benchmarks() {
  training_benchmark overhead 180
  training_benchmark detection 240
}
