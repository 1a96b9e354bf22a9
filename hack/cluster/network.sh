# shellcheck shell=bash
# The namespace `hub` holds a bridge and the control plane; each node is a namespace on that bridge.
# The hub has no route out, and the host's network gains only one loopback port.

in_hub() { nsenter --net=/run/netns/hub "$@"; }

add_namespace() {
  ip netns add "$1"
  ip -n "$1" link set lo up
  nsenter --net="/run/netns/$1" sh -ec 'cd /proc/sys/net/ipv4
    echo 1 >ip_forward
    echo 0 | tee conf/all/send_redirects >conf/default/send_redirects'
}

create_network() {
  local node
  add_namespace hub
  # Without kube-proxy no Service address is routed, so the hub itself holds the two that matter.
  ip -n hub -batch - <<COMMANDS
link add bridge0 address 02:00:00:00:00:01 up type bridge
address add $HUB_ADDRESS/24 dev bridge0
address add $API_ADDRESS/32 dev bridge0
address add $DNS_ADDRESS/32 dev bridge0
COMMANDS
  for node in $(node_names); do
    add_namespace "$node"
    ip -n hub -batch - <<COMMANDS
link add $node up master bridge0 type veth peer name eth0 netns $node
route add $(pod_subnet "$node") via $(node_address "$node")
COMMANDS
    ip -n "$node" -batch - <<COMMANDS
address add $(node_address "$node")/24 dev eth0
link set eth0 up
route add default via $HUB_ADDRESS
COMMANDS
  done
}

# ss shows pids only for this PID namespace, so another cluster's forwarder cannot match.
listening_port() { ss -Hltnp | awk '/"socat"/ { sub(/.*:/, "", $4); print $4 }' | grep .; }

# A Unix socket joins the two networks. The kernel picks the port, so clusters never collide.
forward_api_port() {
  local socket=/run/cluster/api.sock
  start_service forward-hub in_hub socat "UNIX-LISTEN:$socket,fork,backlog=128" \
    "TCP:$API_ADDRESS:443,nodelay"
  start_service forward-host socat TCP4-LISTEN:0,bind=127.0.0.1,fork,nodelay,backlog=128 \
    "UNIX-CONNECT:$socket"
  retry_for 30 listening_port >"$STATE/port"
}
