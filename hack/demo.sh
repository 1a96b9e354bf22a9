#!/usr/bin/env bash
# Runs examples/demo.yaml on a local cluster of four nodes and shows the outcome.
set -euo pipefail
# shellcheck source=hack/lib/common.sh
source "$(dirname "$0")/lib/common.sh"
# shellcheck source=hack/demo/prepare.sh
source "$ROOT/hack/demo/prepare.sh"
# shellcheck source=hack/demo/campaign.sh
source "$ROOT/hack/demo/campaign.sh"
# shellcheck source=hack/demo/outcome.sh
source "$ROOT/hack/demo/outcome.sh"

NAMESPACE=gpu-burnin
CAMPAIGN=demo
NODE_COUNT=4
DRILLED_NODE=node3
FAILED_TAINT=gpuburnin.io/failed
REPORT=build/demo-report.html

clock() { printf '%d:%02d' $((SECONDS / 60)) $((SECONDS % 60)); }

step() { printf '\n== [%s] %s\n' "$(clock)" "$*"; }

show_next_steps() {
  cat <<TEXT
  export KUBECONFIG=$(printf %q "$KUBECONFIG") PATH=$(printf %q "$ROOT/build/bin:$TOOLS/bin"):\$PATH
  burnin status
  burnin report $CAMPAIGN
  burnin explain $DRILLED_NODE
  burnin evidence $DRILLED_NODE
  burnin retest $DRILLED_NODE --campaign $CAMPAIGN --wait
  kubectl get burnincampaigns,burninresults
  kubectl describe node $DRILLED_NODE
  kubectl -n $NAMESPACE logs deployment/gpu-burnin

Stop the cluster with: make demo-down
TEXT
}

main() {
  local cluster_dir
  shopt -s inherit_errexit
  cluster_dir=$(realpath -m "${BURNIN_CLUSTER_DIR:-$ROOT/.cluster}")
  cd "$ROOT"
  # The chart's default images have no prefix, and the caller's own clusters are left alone.
  unset REGISTRY "${!HELM_@}"
  export BURNIN_CLUSTER_DIR=$cluster_dir KUBECONFIG=$cluster_dir/kubeconfig
  export KUBECACHEDIR=$TOOLS/kubectl-cache

  build_programs
  start_cluster

  step "Installing the chart"
  install_operator
  collect command-line
  step "Running examples/demo.yaml, with a drill on $DRILLED_NODE"
  forget_earlier_run
  kubectl apply -f examples/demo.yaml
  follow_campaign

  step "Verdicts"
  show_verdicts
  step "Taints"
  show_taints
  check_outcome
  step "A new pod for $DRILLED_NODE"
  show_refused_pod
  step "A drill of the host's memory on $DRILLED_NODE"
  drill_host
  step "Metrics"
  show_metrics
  step "The report"
  write_report

  trap - EXIT
  step "Done: only $DRILLED_NODE is quarantined. To look around:"
  show_next_steps
  echo "Open the report in a browser: $ROOT/$REPORT"
}

main "$@"
