# shellcheck shell=bash disable=SC2034
# The addresses and paths inside the cluster's namespaces. The host sees none of them.

# The checkout and the state are mounted here, which keeps socket paths short.
INNER_ROOT=/run/cluster/root
INNER_STATE=/run/cluster/state
INNER_PATH=$INNER_ROOT/.tools/bin:/usr/sbin:/usr/bin:/sbin:/bin

MAX_NODES=32
HUB_ADDRESS=10.200.0.1
SERVICE_SUBNET=10.96.0.0/16
API_ADDRESS=10.96.0.1
DNS_ADDRESS=10.96.0.10
PAUSE_IMAGE=localhost/pause:1

node_address() { echo "10.200.0.$((10 + ${1#node}))"; }
pod_subnet() { echo "10.244.${1#node}.0/24"; }
node_names() { seq --format 'node%g' "$(<"$STATE/node-count")"; }
