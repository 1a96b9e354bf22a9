#!/bin/bash
# One rank of Netlib HPL, with the flags of NVIDIA's /workspace/hpl.sh. Run it under mpirun.
set -euo pipefail

fail() {
  echo "hpl.sh: $*" >&2
  exit 1
}

# This rank's entry in a colon-separated list.
entry_for_rank() {
  local entries rank=${OMPI_COMM_WORLD_LOCAL_RANK:-0}
  IFS=: read -ra entries <<<"$2"
  [[ -n ${entries[rank]:-} ]] || fail "$1 has no entry for local rank $rank"
  echo "${entries[rank]}"
}

dat=
program=/workspace/xhpl
binding=()
while (($# > 0)); do
  case $1 in
    --no-multinode | --cuda-compat)
      shift
      continue
      ;;
    --dat | --exec-name | --cpu-affinity | --mem-affinity | --gpu-affinity | --ucx-affinity | --ucx-tls)
      (($# > 1)) || fail "$1 needs a value"
      ;;
    *) fail "unknown option $1" ;;
  esac
  # The GPU and UCX options mean nothing here.
  case $1 in
    --dat) dat=$2 ;;
    --exec-name) program=$2 ;;
    --cpu-affinity) binding+=("--physcpubind=$(entry_for_rank "$1" "$2")") ;;
    --mem-affinity) binding+=("--membind=$(entry_for_rank "$1" "$2")") ;;
  esac
  shift 2
done
[[ -n $dat ]] || fail "--dat is required"
[[ -r $dat ]] || fail "cannot read $dat"

# OpenBLAS 0.3.21 guesses at processors newer than itself, and some guesses compute wrongly.
if grep -qw avx2 /proc/cpuinfo && grep -qw fma /proc/cpuinfo; then
  export OPENBLAS_CORETYPE=${OPENBLAS_CORETYPE:-Haswell}
fi

((${#binding[@]} == 0)) || exec numactl "${binding[@]}" "$program" "$dat"
exec "$program" "$dat"
