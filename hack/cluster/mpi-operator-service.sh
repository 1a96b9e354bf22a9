#!/usr/bin/env bash
# Runs inside the cluster: start, stop or status of the MPI Operator's process.
set -euo pipefail
# shellcheck source=hack/cluster/inner.sh
source "$(dirname "$0")/inner.sh"

record=$STATE/mpi-operator.pid
case $1 in
  status) is_running "$record" ;;
  stop) kill_recorded "$record" ;;
  start)
    join_cgroups control-plane
    setsid "$STATE/mpi-operator" --kubeConfig "$STATE/pki/admin.kubeconfig" \
      --lock-namespace kube-system --kube-api-qps 50 --kube-api-burst 100 \
      </dev/null &>"$STATE/logs/mpi-operator.log" &
    process_identity $! >"$record"
    ;;
esac
