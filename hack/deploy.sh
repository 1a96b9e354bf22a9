#!/usr/bin/env bash
# Installs or upgrades the CRDs and the chart in the kubeconfig's current context, with the images that
# hack/push.sh pushed last, and ends with `burnin doctor`.
#
# Usage: hack/deploy.sh
#        hack/deploy.sh --architectures   only print those of the cluster's nodes
#
# NAMESPACE    default: gpu-burnin
# VALUES       a file of values for the chart
# NGC_API_KEY  is kept in the Secret `ngc`, which then pulls NVIDIA's images
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=hack/lib/common.sh
source "$(dirname "$0")/lib/common.sh"
# shellcheck source=hack/lib/toolchain.sh
source "$ROOT/hack/lib/toolchain.sh"

RELEASE=gpu-burnin
PUSHED=$ROOT/build/pushed.yaml
namespace=${NAMESPACE:-gpu-burnin}

node_architectures() {
  local nodes
  nodes=$(kubectl get nodes --request-timeout 60s -o json) || die "could not list the cluster's nodes"
  jq -er '[.items[].status.nodeInfo | select(.operatingSystem == "linux") | .architecture
    | select(. == "amd64" or . == "arm64")] | unique | join(" ") | select(. != "")' <<<"$nodes" ||
    die "the cluster has no Linux node of amd64 or arm64; say what to build with ARCHS="
}

# Two operators would test the same nodes.
refuse_second_release() {
  local other
  other=$(kubectl get deployments --all-namespaces -l app.kubernetes.io/name=gpu-burnin -o json |
    jq -r --arg ours "$namespace/$RELEASE" '[.items[].metadata | .namespace + "/" + .name] - [$ours] | join(" ")')
  [[ -z $other ]] || die "gpu-burnin is already installed as $other. Set NAMESPACE, or upgrade that release with helm."
}

# The key stays out of every command line.
store_ngc_key() {
  jq -n '{auths: {"nvcr.io": {auth: ("$oauthtoken:" + env.NGC_API_KEY | @base64)}}} | {
    apiVersion: "v1", kind: "Secret", metadata: {name: "ngc"}, type: "kubernetes.io/dockerconfigjson",
    data: {".dockerconfigjson": (tojson | @base64)}}' |
    quietly kubectl apply --namespace "$namespace" --server-side --force-conflicts -f -
}

# Helm replaces a list, so this prints the whole of it.
pull_secrets_with_ngc() {
  helm upgrade "$@" --dry-run=server --output json | jq -c '(.config.imagePullSecrets // []) + [{name: "ngc"}] | unique'
}

install_chart() {
  local options=(--install "$RELEASE" "$ROOT/charts/gpu-burnin" --namespace "$namespace" --skip-crds
    --reset-then-reuse-values --values "$PUSHED" ${VALUES:+--values "$VALUES"})
  kubectl get namespace "$namespace" &>/dev/null || quietly kubectl create namespace "$namespace"
  if [[ -n ${NGC_API_KEY:-} ]]; then
    store_ngc_key
    options+=(--set-json "imagePullSecrets=$(pull_secrets_with_ngc "${options[@]}")")
  fi
  quietly helm upgrade "${options[@]}"
}

# A new pod is ready a moment before it takes over from the old one.
new_operator_leads() {
  kubectl --namespace "$namespace" get leases,pods -o json | jq -e '
    [.items[] | select(.kind == "Lease" and .metadata.name == "burnin-operator").spec.holderIdentity // ""] as [$holder]
    | any(.items[] | select(.kind == "Pod").metadata;
        .name as $pod | .deletionTimestamp == null and ($holder // "" | startswith($pod)))' >/dev/null
}

deploy() {
  local ready=yes
  [[ -f $PUSHED ]] || die "no images have been pushed; run 'make deploy REGISTRY=host/path'"
  refuse_second_release
  say "Installing into the namespace $namespace of $(kubectl config current-context)"
  # Helm never upgrades CRDs.
  quietly kubectl apply --server-side --force-conflicts -f "$ROOT/crds/"
  install_chart
  # The doctor runs even so, since it may know why.
  kubectl --namespace "$namespace" rollout status "deployment/$RELEASE" --timeout 5m >&2 &&
    retry_for 60 new_operator_leads || ready=no
  burnin doctor --namespace "$namespace" || die "the chart is installed, but the doctor has found something to mend"
  [[ $ready == yes ]] || die "the new operator has not become ready"
}

[[ -z ${VALUES:-} || -r $VALUES ]] || die "cannot read the values in $VALUES"
case "$*" in
  '') deploy ;;
  --architectures) node_architectures ;;
  *) die "usage: hack/deploy.sh [--architectures]" ;;
esac
