# shellcheck shell=bash
# What every script that runs inside the cluster's namespaces starts with.

# shellcheck source=hack/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../lib/common.sh"
# shellcheck source=hack/cluster/layout.sh
source "$ROOT/hack/cluster/layout.sh"
# shellcheck source=hack/cluster/process.sh
source "$ROOT/hack/cluster/process.sh"
# shellcheck source=hack/cluster/cgroups.sh
source "$ROOT/hack/cluster/cgroups.sh"

STATE=$INNER_STATE

# A client that starts before the API server is ready backs off for many seconds.
await_apiserver() { until [[ -e $STATE/apiserver-ready ]]; do sleep 0.2; done; }
