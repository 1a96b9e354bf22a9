#!/usr/bin/env bash
# Runs the linters, all of them even if one fails.
#
# Usage: hack/lint.sh [CHECK...]   clang-format layers shellcheck actionlint helm ruff mypy clang-tidy (default: all)
#        hack/lint.sh format       rewrite C++ and Python in the project's format
set -euo pipefail
# shellcheck source=hack/lib/common.sh
source "$(dirname "$0")/lib/common.sh"

# sources PATTERN...: the matching files that git tracks or would track, separated by NUL.
sources() {
  local file
  git ls-files -z --cached --others --exclude-standard -- "$@" | while read -rd '' file; do
    [[ ! -f $file ]] || printf '%s\0' "$file"
  done
}

cpp_sources() { sources '*.cpp' '*.hpp' '*.cu' '*.c' '*.h'; }

run_format() {
  cpp_sources | xargs -0 clang-format-19 -i && ruff format --quiet .
}

run_clang-format() { cpp_sources | xargs -0 clang-format-19 --dry-run --Werror; }

run_shellcheck() { sources '*.sh' .ci/run | xargs -0 shellcheck --external-sources; }

run_actionlint() { actionlint .github/workflows/*.yaml; }

run_layers() { "$TOOLS/conda/mypy/bin/python" hack/layers.py; }

run_helm() { helm lint --strict charts/gpu-burnin; }

run_ruff() { ruff check . && ruff format --check .; }

# The scripts' packages and stubs lie beside mypy, and PyTorch has an environment of its own.
run_mypy() {
  local mypy=(mypy --strict) status=0
  sources 'hack/*.py' | xargs -0 --no-run-if-empty "${mypy[@]}" --cache-dir build/mypy/hack || status=1
  sources 'workload-images/*.py' 'bench/*.py' | MYPYPATH=workload-images/training xargs -0 "${mypy[@]}" \
    --explicit-package-bases --cache-dir build/mypy/training --python-executable "$TOOLS/conda/torch/bin/python" || status=1
  return "$status"
}

# Sources that CMake compiles in groups are checked in those groups.
translation_units() {
  local groups
  mapfile -t groups < <(jq --raw-output '.[].file | select(contains("/Unity/"))' build/compile_commands.json)
  printf '%s\0' "${groups[@]}"
  sources '*.cpp' | grep -zvxFf <(sed -n "s|^#include \"$ROOT/\(.*\)\"$|\1|p" "${groups[@]}" </dev/null)
}

run_clang-tidy() {
  translation_units | xargs -0 -n 1 -P "$(nproc)" clang-tidy -p build --quiet 2>&1 |
    sed -E '/^[0-9]+ warnings? generated\.$/d'
}

cd "$ROOT"
(($#)) || set -- clang-format layers shellcheck actionlint helm ruff mypy clang-tidy
failed=()
for check; do
  declare -F "run_$check" >/dev/null || die "unknown check '$check'"
  say "== $check"
  "run_$check" || failed+=("$check")
done
((${#failed[@]} == 0)) || die "failed: ${failed[*]}"
