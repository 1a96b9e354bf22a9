#!/bin/bash
# Tests every node of a partition, signs them off together, and prints the commands that drain the bad ones.
#
# Usage: bash burn-in.sbatch PARTITION MANIFEST [SBATCH OPTION...]
#
# It submits itself, and waits. Run it in a folder that all nodes share, with burnin and burnin-worker on
# PATH. For HPL and nccl-tests from an image, set one of:
#   APPTAINER_IMAGE=hpc-benchmarks.sif
#   PYXIS_IMAGE=nvcr.io#nvidia/hpc-benchmarks:25.04
#
#SBATCH --job-name=burn-in
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --ntasks-per-node=1
#SBATCH --time=4:00:00
#SBATCH --no-requeue
set -euo pipefail

refuse() {
  echo "$1" >&2
  exit 2
}

reservation_in() {
  local name=${SBATCH_RESERVATION:-}
  while (($# > 0)); do
    [[ $1 != --reservation=* ]] || name=${1#*=}
    [[ $1 != --reservation ]] || name=${2:-}
    shift
  done
  echo "$name"
}

# Of the reservations in the list $1, or without it, of all that are active.
reserved_nodes() {
  local hosts
  scontrol --oneliner show reservation | awk -v names="$1" '
    names == "" ? / State=ACTIVE / : index("," names ",", "," substr($1, length("ReservationName=") + 1) ",") {
      for (i = 2; i <= NF; i++) if (sub(/^Nodes=/, "", $i) && $i != "" && $i != "(null)") print $i
    }' | while read -r hosts; do scontrol show hostnames "$hosts"; done
}

# A job would wait for ever for a node that is down, drained or reserved for others.
nodes_within_reach() {
  local partition=$1 reservation=$2
  sinfo --noheader --Node --partition "$partition" --format '%N %T' |
    awk -v reservation="$reservation" '
      FILENAME == ARGV[1] { reserved[$1]; next }
      ($1 in reserved) != (reservation != "") { next }
      $2 ~ /^(idle|mixed|allocated|completing|planned)[~#+$-]?$/ ||
        (reservation != "" && $2 ~ /^(reserved|maint)[~#+$-]?$/) { print $1 }' <(reserved_nodes "$reservation") -
}

# Each node has a job of its own, so one that is busy or dies holds up no other.
submit() {
  local partition=$1 manifest=$2 folder said seed node nodes code=0
  shift 2
  said=$(burnin plan "$manifest" --nodes 1 2>&1) || (($? != 2)) || refuse "$said"
  mapfile -t nodes < <(sinfo --noheader --Node --partition "$partition" --format %N)
  ((${#nodes[@]} > 0)) || refuse "error: partition $partition has no nodes"
  seed=$(($(od -An -N4 -tu4 /dev/urandom)))
  folder=burn-in-$(date +%Y%m%d-%H%M%S)
  mkdir "$folder" "$folder/logs"

  # The report calls a node that gets no job Untested.
  for node in $(nodes_within_reach "$partition" "$(reservation_in "$@")"); do
    sbatch --wait --partition "$partition" --nodelist "$node" --output "$folder/logs/$node.log" "$@" \
      "$0" --on-node "$manifest" "$seed" "$folder" &
  done
  wait

  burnin report "$folder/" --nodes "$(IFS=, && echo "${nodes[*]}")" -o table \
    --file "$folder.html" --file "$folder.csv" || code=$?
  [[ ! -f $folder.csv ]] || print_drains "$folder.csv"
  return "$code"
}

# The report's first columns are node, rack, model, verdict and reason.
print_drains() {
  local node reason
  awk -F '","' '$4 == "Failed" { print substr($1, 2), $5 }' "$1" | while read -r node reason; do
    printf 'scontrol update NodeName=%q State=DRAIN Reason=%q\n' "$node" "burn-in:$reason"
  done
}

test_this_node() {
  local manifest=$1 seed=$2 folder=$3 worker launcher='' container=()
  worker=$(command -v burnin-worker)
  if [[ -n ${APPTAINER_IMAGE:-} ]]; then
    printf -v launcher '%q ' apptainer exec --nv --bind "$worker" "$APPTAINER_IMAGE"
  elif [[ -n ${PYXIS_IMAGE:-} ]]; then
    printf -v launcher '%q ' srun --mpi=none --cpus-per-task="$SLURM_CPUS_ON_NODE" \
      --container-image="$PYXIS_IMAGE" --container-name=burn-in --container-mounts="$worker:$worker"
  fi
  [[ -z $launcher ]] || container=(--container "hpl,nccl=$launcher")
  exec burnin run "$manifest" --node "$SLURMD_NODENAME" --seed "$seed" --worker "$worker" ${container[@]+"${container[@]}"} \
    -o json >"$folder/$SLURMD_NODENAME.json"
}

if [[ ${1:-} == --on-node ]]; then
  test_this_node "${@:2}"
elif (($# >= 2)) && [[ -z ${SLURM_JOB_ID:-} ]]; then
  submit "$@"
else
  refuse "usage: bash $0 PARTITION MANIFEST [SBATCH OPTION...], outside any job"
fi
