# shellcheck shell=bash
# Installs the operator and runs the campaign.

CAMPAIGN_TIMEOUT=900

install_operator() {
  local installed
  installed=$(kubectl -n "$NAMESPACE" get deployment gpu-burnin --ignore-not-found -o name)
  # Helm upgrades no CRD, and a rebuilt image keeps its tag.
  [[ -z $installed ]] || quietly kubectl apply --server-side --force-conflicts -f crds/
  quietly helm upgrade --install gpu-burnin charts/gpu-burnin -n "$NAMESPACE" --create-namespace --wait
  if [[ -n $installed ]]; then
    quietly kubectl -n "$NAMESPACE" rollout restart deployment/gpu-burnin
    quietly kubectl -n "$NAMESPACE" rollout status deployment/gpu-burnin --timeout 120s
  fi
  kubectl -n "$NAMESPACE" get deployment gpu-burnin
}

# A quarantine outlives its campaign, so a second run first releases the node, as a person would.
forget_earlier_run() {
  local node
  kubectl delete burnincampaign "$CAMPAIGN" "$CAMPAIGN-host" --ignore-not-found --cascade foreground --timeout 120s
  for node in $(quarantined_nodes); do kubectl taint node "$node" "$FAILED_TAINT-"; done
}

describe_progress() {
  local running
  running=$(kubectl -n "$NAMESPACE" get pods -o json | jq -r '
    [.items[] | select(.status.phase == "Running" and .metadata.ownerReferences[0].kind != "ReplicaSet")
      | .spec.nodeName] | unique | join(" ")')
  jq -r --arg running "$running" '.status | (.summary // {}) as $nodes
    | "\(.phase // "Pending"): \($nodes.passed // 0) passed, \($nodes.failed // 0) failed,"
      + " \($nodes.inconclusive // 0) inconclusive of \($nodes.total // 0) nodes"
      + if $running == "" then "" else "; pods on \($running)" end' <<<"$1"
}

follow_campaign() {
  local deadline=$((SECONDS + CAMPAIGN_TIMEOUT)) current progress shown=
  while true; do
    current=$(kubectl get burnincampaign "$CAMPAIGN" -o json)
    progress=$(describe_progress "$current")
    [[ $progress == "$shown" ]] || echo "[$(clock)] $progress"
    shown=$progress
    jq -e 'any(.status.conditions[]?; .type == "Complete" and .status == "True")' \
      <<<"$current" >/dev/null && return
    ((SECONDS < deadline)) || die "the campaign is not complete after $CAMPAIGN_TIMEOUT s"
    sleep 2
  done
}

drill_host() {
  local result
  kubectl apply -f examples/demo-host.yaml
  quietly kubectl wait --for=condition=Complete "burnincampaign/$CAMPAIGN-host" --timeout "${CAMPAIGN_TIMEOUT}s"
  result=$(kubectl get burninresults -l "gpuburnin.io/campaign=$CAMPAIGN-host" \
    -o 'jsonpath={.items[0].status.reason}: {.items[0].status.message}')
  echo "$result"
  [[ $result == MemoryMiscompare:* ]] || die "the drill of the host's memory went unnoticed"
}
