#!/usr/bin/env bash
# Runs inside the cluster, on the host's network: makes a port of the host's loopback one of every node's.
set -euo pipefail
# shellcheck source=hack/cluster/inner.sh
source "$(dirname "$0")/inner.sh"

port=$1
socket=/run/cluster/port-$port.sock

listens() { [[ -n $(nsenter --net="/run/netns/$1" ss -Hltn "sport = :$port") ]]; }

[[ ! -S $socket ]] || exit 0
join_cgroups control-plane
{
  setsid socat "UNIX-LISTEN:$socket,fork,backlog=128" "TCP4:127.0.0.1:$port" &
  for node in $(node_names); do
    setsid nsenter --net="/run/netns/$node" socat "TCP4-LISTEN:$port,bind=127.0.0.1,fork,backlog=128" \
      "UNIX-CONNECT:$socket" &
  done
} </dev/null &>"$STATE/logs/port-$port.log"
retry_for 30 test -S "$socket"
for node in $(node_names); do retry_for 30 listens "$node"; done
