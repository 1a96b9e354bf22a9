# shellcheck shell=bash
# Builds the worker and the benchmarks from what a GPU machine has.

toolkit() {
  if [[ -z ${CUDA_HOME:-} ]] && have nvcc; then
    dirname "$(dirname "$(realpath "$(command -v nvcc)")")"
  else
    realpath -m "${CUDA_HOME:-/usr/local/cuda}"
  fi
}

# The cuBLAS that PyTorch depends on, unless the toolkit has its own.
cublas_of_pytorch() {
  [[ -f $1/include/cublasLt.h || -f $1/targets/$(uname -m)-linux/include/cublasLt.h ]] || python3 -c '
import pathlib, sys
headers = [each for folder in sys.path for each in pathlib.Path(folder).glob("nvidia/*/include/cublasLt.h")]
print(headers[0].parents[1] if headers else "")'
}

architectures() {
  echo "${ARCHITECTURE:-$(timeout 10 nvidia-smi --query-gpu=compute_cap --format=csv,noheader)}" |
    tr -d . | sort -un | paste -sd ';'
}

# compile NAME SETTING...
compile() {
  local generator="Unix Makefiles"
  if have ninja; then generator=Ninja; fi
  # The warnings of a compiler that we have never seen should not waste a rare GPU.
  # shellcheck disable=SC2016
  check "$1" 240 '' bash -c 'cmake -B "$@" && cmake --build "$1" --parallel "$(nproc)"' _ "$BUILD" -G "$generator" \
    -DBURNIN_{OPERATOR,TESTS,WERROR}=OFF -DBURNIN_BENCH=ON -DBURNIN_HEADERS="$HEADERS" "${@:2}"
}

# Fails if there is no worker to run.
build() {
  local cuda
  if [[ ! -f $HEADERS/xxhash.h ]] && ! gather_headers "$HEADERS"; then
    record build FAILED 0 "neither the system nor $HEADERS has the headers of CLI11, fmt, nlohmann/json and xxHash; \
bring a checkout that has been built anywhere, or install libcli11-dev, libfmt-dev, nlohmann-json3-dev and libxxhash-dev"
    return 1
  fi
  cuda=$(toolkit)
  if [[ $BACKEND == cpu && -z ${ARCHITECTURE:-} ]]; then
    compile build -DBURNIN_CUDA=
    return
  elif [[ ! -x $cuda/bin/nvcc ]]; then
    record build FAILED 0 "there is no nvcc in $cuda/bin; set CUDA_HOME"
  elif compile build -DBURNIN_CUDA="$cuda" -DBURNIN_CUBLAS="$(cublas_of_pytorch "$cuda")" \
    -DBURNIN_CUDA_ARCHITECTURES="$(architectures)"; then
    return 0
  fi
  # Health and training need no back end of ours.
  compile build-without-cuda -DBURNIN_CUDA=
}
