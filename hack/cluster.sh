#!/usr/bin/env bash
# A real multi-node Kubernetes cluster on this machine. See docs/development.md.
set -euo pipefail
# shellcheck source=hack/lib/common.sh
source "$(dirname "$0")/lib/common.sh"
# shellcheck source=hack/cluster/layout.sh
source "$ROOT/hack/cluster/layout.sh"
# shellcheck source=hack/cluster/process.sh
source "$ROOT/hack/cluster/process.sh"
# shellcheck source=hack/cluster/cgroups.sh
source "$ROOT/hack/cluster/cgroups.sh"
# shellcheck source=hack/cluster/preflight.sh
source "$ROOT/hack/cluster/preflight.sh"
# shellcheck source=hack/cluster/credentials.sh
source "$ROOT/hack/cluster/credentials.sh"
# shellcheck source=hack/cluster/images.sh
source "$ROOT/hack/cluster/images.sh"
# shellcheck source=hack/cluster/mpi-operator.sh
source "$ROOT/hack/cluster/mpi-operator.sh"
# shellcheck source=hack/cluster/lifecycle.sh
source "$ROOT/hack/cluster/lifecycle.sh"

usage() {
  cat >&2 <<'USAGE'
Usage: hack/cluster.sh up [NODES]            start a cluster (default: 4 nodes)
       hack/cluster.sh down                  stop it and remove its state
       hack/cluster.sh load ARCHIVE...       put images on every node
       hack/cluster.sh load-on NODE ARCHIVE  put one image on one node
       hack/cluster.sh forward PORT          let the nodes reach that port of 127.0.0.1, such as a registry's
       hack/cluster.sh rejoin NODE TAINT     have a node join anew with a taint
       hack/cluster.sh mpi-operator on|off   add or remove the MPI Operator and its CRD
       hack/cluster.sh check                 say whether this machine can run a cluster

The state and the kubeconfig are in $BURNIN_CLUSTER_DIR (default: .cluster).
USAGE
  exit 2
}

main() {
  case "${1:-} $#" in
    'up 1' | 'up 2' | 'down 1' | 'check 1' | 'load-on 3' | 'rejoin 3') ;;
    'mpi-operator 2') [[ $2 == on || $2 == off ]] || usage ;;
    'forward 2') [[ $2 =~ ^[1-9][0-9]{0,4}$ && $2 -lt 65536 ]] || usage ;;
    load*) [[ $1 == load && $# -gt 1 ]] || usage ;;
    *) usage ;;
  esac

  CLUSTER_DIR=$(realpath -m "${BURNIN_CLUSTER_DIR:-$ROOT/.cluster}")
  STATE=$CLUSTER_DIR/local-cluster
  [[ $1 != down || -d $STATE ]] || return 0
  [[ $1 != up ]] || mkdir -p "$CLUSTER_DIR"
  if ((EUID != 0)); then
    as_root env BURNIN_CLUSTER_DIR="$CLUSTER_DIR" MPI_OPERATOR_BIN="${MPI_OPERATOR_BIN:-}" \
      "$ROOT/hack/cluster.sh" "$@"
    return
  fi
  if [[ $1 != check && -d $CLUSTER_DIR ]]; then
    exec 9<"$CLUSTER_DIR"
    flock 9
  fi

  case $1 in
    up) cluster_up "${2:-4}" ;;
    down) cluster_down ;;
    check) check_machine ;;
    load)
      require_cluster
      load_images "${@:2}"
      ;;
    load-on)
      require_cluster
      load_image "$3" "$2"
      ;;
    forward)
      require_cluster
      forward_port "$2"
      ;;
    rejoin)
      require_cluster
      rejoin_node "$2" "$3"
      ;;
    mpi-operator)
      require_cluster
      "mpi_operator_$2"
      ;;
  esac
}

main "$@"
