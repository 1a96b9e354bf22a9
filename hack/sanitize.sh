#!/usr/bin/env bash
# Runs tests under Clang's sanitizers, and the fuzzers. See docs/development.md.
#
# Usage: hack/sanitize.sh asan|tsan                    the unit, command-line and controller tests; asan includes UBSan
#        hack/sanitize.sh fuzz [SECONDS [TARGET...]]   each fuzz target for that long (default: 120, and all)
set -euo pipefail
# shellcheck source=hack/lib/common.sh
source "$(dirname "$0")/lib/common.sh"

ADDRESS="-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
FUZZER=build/address/bin/burnin-fuzz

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

# fuzz_target SECONDS TARGET: what it finds is kept for the next time.
fuzz_target() {
  local corpus=build/corpus/$2 longest=8192
  [[ $2 != cluster ]] || longest=65536
  mkdir -p "$corpus"
  if ! FUZZ_TARGET=$2 "$FUZZER" "$corpus" "build/seeds/$2" -max_len=$longest -len_control=100 -max_total_time="$1" \
    -timeout=20 -artifact_prefix="$corpus-" 2>"$corpus.log"; then
    say "$2: FAILED; see $corpus.log"
    return 1
  fi
  say "$2: $(grep '^Done ' "$corpus.log")"
}

# fuzz SECONDS [TARGET...]
fuzz() {
  local target targets=("${@:2}") run runs=() status=0
  build address "$ADDRESS" burnin-fuzz
  python3 tests/fuzz/gather_seeds.py build/seeds
  ((${#targets[@]})) || mapfile -t targets < <(env -u FUZZ_TARGET "$FUZZER")
  ((${#targets[@]})) || die "$FUZZER lists no targets"
  export UBSAN_OPTIONS=print_stacktrace=1
  for target in "${targets[@]}"; do
    while (($(jobs -pr | wc -l) >= $(nproc))); do sleep 1; done
    fuzz_target "$1" "$target" &
    runs+=($!)
  done
  for run in "${runs[@]}"; do wait "$run" || status=1; done
  return "$status"
}

cd "$ROOT"
case ${1:-} in
  asan) run_suites address "$ADDRESS" ;;
  tsan) run_suites thread -fsanitize=thread ;;
  fuzz) fuzz "${2:-120}" "${@:3}" ;;
  *) die "usage: hack/sanitize.sh asan|tsan|fuzz [SECONDS [TARGET...]]" ;;
esac
