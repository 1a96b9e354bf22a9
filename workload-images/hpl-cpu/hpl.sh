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

# hpcc runs six other benchmarks before HPL and cannot leave them out. It sizes them when it first
# reads hpccinf.txt, and HPL reads that file again. So the first read gets a token size through a
# pipe, and by the time it returns, the real file has taken the pipe's place.
offer_input() {
  local token_size=$((64 * ${OMPI_COMM_WORLD_SIZE:-1}))
  ((token_size <= 1024)) || token_size=1024
  mkfifo hpccinf.txt
  # shellcheck disable=SC2094
  {
    mv HPL.dat hpccinf.txt
    # Lines 5 to 8: one N and one NB.
    sed -e '5s/.*/1/; 7s/.*/1/; 8s/.*/32/' -e "6s/.*/$token_size/" hpccinf.txt
  } >hpccinf.txt &
  trap 'kill $! 2>/dev/null || true; rm -r "$folder"' EXIT
}

dat=
program=hpcc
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

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
cp -- "$dat" "$folder/HPL.dat"
cd "$folder"
if ((${OMPI_COMM_WORLD_RANK:-0} == 0)); then offer_input; fi

command=("$program")
((${#binding[@]} == 0)) || command=(numactl "${binding[@]}" "$program")

# hpcc always reports to this file. Only HPL's part goes on to standard output.
ln -s /dev/fd/3 hpccoutf.txt
"${command[@]}" 3>&1 >&2 | sed -nu '/^Begin of HPL section/,/^End of HPL section/p'
