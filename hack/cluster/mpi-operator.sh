# shellcheck shell=bash
# The MPI Operator binds :8080 on every interface, so it runs in the control plane's network.

MPIJOB_CRD=$TOOLS/share/mpijob-crd.yaml

mpi_operator_program() { echo "${MPI_OPERATOR_BIN:-$TOOLS/bin/mpi-operator}"; }

mpi_operator_installed() { [[ -x $(mpi_operator_program) && -f $MPIJOB_CRD ]]; }

mpi_operator_service() { in_cluster "$INNER_ROOT/hack/cluster/mpi-operator-service.sh" "$1"; }

mpi_operator_leads() {
  [[ -n $(admin_kubectl -n kube-system get lease mpi-operator --ignore-not-found -o name) ]]
}

mpi_operator_on() {
  mpi_operator_installed || die "the MPI Operator is not installed; run 'hack/setup.sh mpi-operator'"
  quietly admin_kubectl apply --server-side -f "$MPIJOB_CRD"
  mpi_operator_service status && return
  retry_for 60 admin_kubectl get mpijobs.kubeflow.org &>/dev/null || die "MPIJobs are not served"
  # Otherwise the new process waits for its predecessor's lease to run out.
  quietly admin_kubectl -n kube-system delete lease mpi-operator --ignore-not-found
  install -m 755 "$(mpi_operator_program)" "$STATE/mpi-operator"
  mpi_operator_service start
  if ! retry_for 60 mpi_operator_leads; then
    tail -n 20 "$STATE/logs/mpi-operator.log" >&2
    die "the MPI Operator did not start"
  fi
}

mpi_operator_off() {
  mpi_operator_service stop
  quietly admin_kubectl delete crd mpijobs.kubeflow.org --ignore-not-found --timeout 60s
}
