# shellcheck shell=bash
# Shows what the cluster says about the campaign, and checks that it is what the drill should cause.

campaign_results() {
  kubectl get burninresults -o json |
    jq --arg campaign "$CAMPAIGN" '[.items[] | select(.spec.campaign == $campaign)] | sort_by(.spec.node)'
}

quarantined_nodes() {
  kubectl get nodes -o json | jq -r --arg key "$FAILED_TAINT" \
    '.items[] | select(any(.spec.taints[]?; .key == $key)) | .metadata.name'
}

show_verdicts() {
  local results
  results=$(campaign_results)
  jq -r '
    def hpl($size):
      [.status.measurements[]?
        | select(.test == "hpl" and .name == "gflopsPerNode" and .groupSize == $size)
        | "\(.value * 100 | round / 100) \(.unit)"] | last // "-";
    ["NODE", "VERDICT", "REASON", "HPL, ALONE", "HPL, PER NODE OF 2"],
    (.[] | [.spec.node, .status.verdict // "-", .status.reason // "-", hpl(1), hpl(2)]) | @tsv' \
    <<<"$results" | awk -F '\t' '{ printf "%-7s %-13s %-18s %-16s %s\n", $1, $2, $3, $4, $5 }'
  jq -r '.[] | select(.status.verdict != "Passed") | "\n\(.spec.node): \(.status.message // "")"' \
    <<<"$results"
}

show_taints() {
  kubectl get nodes -o json | jq -r '.items[] | "\(.metadata.name)   " +
    ([.spec.taints[]? | "\(.key)=\(.value // ""):\(.effect)"] | if . == [] then "none" else join(" ") end)'
}

check_outcome() {
  local tainted passed
  tainted=$(kubectl get nodes -o json | jq -r '[.items[] | .metadata.name as $node
    | .spec.taints[]? | "\($node) \(.key)"] | join(", ")')
  [[ $tainted == "$DRILLED_NODE $FAILED_TAINT" ]] ||
    die "expected only $FAILED_TAINT on $DRILLED_NODE, but the taints are: ${tainted:-none}"
  campaign_results | jq -e --arg node "$DRILLED_NODE" \
    'any(.spec.node == $node and .status.verdict == "Failed")' >/dev/null ||
    die "$DRILLED_NODE's verdict is not Failed"
  passed=$(campaign_results | jq '[.[] | select(.status.verdict == "Passed")
    | [.status.measurements[]? | select(.test == "hpl" and .name == "gflopsPerNode" and .value > 0)
      | .groupSize]
    | select(contains([1, 2]))] | length')
  ((passed == NODE_COUNT - 1)) ||
    die "$passed nodes passed with one-node and two-node HPL figures, not $((NODE_COUNT - 1))"
}

# The scheduler's message must blame a taint: a pod can be Pending for other reasons.
show_refused_pod() {
  local pod=refused-by-$DRILLED_NODE message
  quietly kubectl delete pod "$pod" --ignore-not-found
  kubectl run "$pod" --image "gpu-burnin/worker:$(project_version)" --restart Never \
    --overrides "{\"spec\": {\"nodeSelector\": {\"kubernetes.io/hostname\": \"$DRILLED_NODE\"}}}"
  quietly kubectl wait "pod/$pod" --for condition=PodScheduled=False --timeout 30s ||
    die "the scheduler did not refuse the pod"
  message=$(kubectl get pod "$pod" -o jsonpath='{.status.conditions[?(@.type=="PodScheduled")].message}')
  kubectl get pod "$pod"
  echo "${message%%. *}"
  [[ $message == *"untolerated taint"* ]] || die "the pod was refused, but not because of a taint"
  quietly kubectl delete pod "$pod"
}

show_metrics() {
  local metrics name
  metrics=$(kubectl get --raw "/api/v1/namespaces/$NAMESPACE/services/gpu-burnin:metrics/proxy/metrics")
  for name in 'gpuburnin_campaign_nodes{' 'gpuburnin_node_verdict{' \
    'gpuburnin_measurement{.*test="hpl".*gflopsPerNode'; do
    grep "^$name" <<<"$metrics" || die "the operator exports no ${name%%\{*}"
  done
}

explain_failure() {
  local code=0
  printf '\n$ burnin explain %s\n' "$DRILLED_NODE"
  build/bin/burnin explain "$DRILLED_NODE" --campaign "$CAMPAIGN" || code=$?
  ((code == 1)) || die "burnin explain ended with $code, and not with 1 for a failed node"
}

# The drill fails the campaign, so the right exit code is 1.
write_report() {
  local code=0
  rm -f "$REPORT"
  build/bin/burnin report "$CAMPAIGN" --file "$REPORT" || code=$?
  ((code == 1)) || die "burnin report ended with $code, and not with 1 for a failed node"
  grep -q "id=\"evidence-$DRILLED_NODE\"" "$REPORT" || die "the report has no evidence against $DRILLED_NODE"
  explain_failure
}
