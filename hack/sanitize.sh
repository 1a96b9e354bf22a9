#!/usr/bin/env bash
# Runs tests under Clang's sanitizers, and the fuzzers. See docs/robustness.md.
#
# Usage: hack/sanitize.sh asan|tsan          the unit, command-line and controller tests; asan includes UBSan
#        hack/sanitize.sh fuzz [SECONDS]     each fuzz target for that long (default: 120)
set -euo pipefail
# shellcheck source=hack/lib/common.sh
source "$(dirname "$0")/lib/common.sh"

ADDRESS="-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
SAMPLES=../shared/samples

# build NAME FLAGS TARGET...
build() {
  cmake -G Ninja -B "build/$1" --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-19 -DBURNIN_WERROR=OFF \
    -DBURNIN_BENCH=OFF -DCMAKE_CXX_FLAGS="-w -gline-tables-only $2"
  cmake --build "build/$1" --parallel "$(nproc)" --target "${@:3}"
}

# The tests kill operators and expect some programs to fail, so reports are collected in files.
run_suites() {
  local reports=$ROOT/build/$1/reports status=0
  build "$1" "$2" all
  rm -rf "$reports"
  mkdir "$reports"
  export {ASAN,UBSAN,TSAN}_OPTIONS="log_path=$reports/report" BURNIN_BUILD=build/$1
  TSAN_OPTIONS+=":suppressions=$ROOT/hack/tsan-suppressions.txt"
  ctest --test-dir "build/$1" --parallel "$(nproc)" --output-on-failure || status=1
  # The generators use the plain build, and AddressSanitizer holds on to freed memory.
  pytest tests/cli -n 2 --ignore tests/cli/test_generated.py -k 'not memory_does_not_grow' || status=1
  hack/private-network.sh pytest tests/controller -n 2 || status=1
  [[ -z $(ls "$reports") ]] || die "the sanitizer has left reports in $reports"
  return "$status"
}

seeds_of() {
  case $1 in
    logs) echo "$SAMPLES"/{hpl,nccl,dcgm,xid,cp-bench} ;;
    settings) echo "$SAMPLES"/{hpl-dat,topo} ;;
    yaml) echo examples ;;
  esac
}

fuzz() {
  local target seeds folder
  build address "$ADDRESS" burnin-fuzz
  for target in document logs settings yaml watch; do
    seeds=()
    for folder in "tests/fuzz/seeds/$target" $(seeds_of "$target"); do
      [[ ! -d $folder ]] || seeds+=("$folder")
    done
    mkdir -p "build/corpus/$target"
    say "== $target"
    FUZZ_TARGET=$target build/address/bin/burnin-fuzz "build/corpus/$target" "${seeds[@]}" -max_len=8192 \
      -max_total_time="$1" -timeout=20 -verbosity=0 -print_final_stats=1 -artifact_prefix="build/corpus/$target-"
  done
}

cd "$ROOT"
case ${1:-} in
  asan) run_suites address "$ADDRESS" ;;
  tsan) run_suites thread -fsanitize=thread ;;
  fuzz) fuzz "${2:-120}" ;;
  *) die "usage: hack/sanitize.sh asan|tsan|fuzz [SECONDS]" ;;
esac
