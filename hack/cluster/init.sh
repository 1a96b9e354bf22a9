#!/usr/bin/env bash
# The cluster's first process: new PID and mount namespaces, started in the state folder.
set -euo pipefail
# shellcheck source=hack/cluster/inner.sh
source "$(dirname "$0")/inner.sh"
# shellcheck source=hack/cluster/network.sh
source "$ROOT/hack/cluster/network.sh"
# shellcheck source=hack/cluster/control-plane.sh
source "$ROOT/hack/cluster/control-plane.sh"

# /proc is still the host's, so it tells the pid by which the host knows this process.
record_host_pid() {
  local pid
  read -r pid _ </proc/self/stat
  process_identity "$pid" >init.pid
}

isolate_mounts() {
  mount --no-mtab -t proc proc /proc
  mkdir run
  mount --no-mtab -t tmpfs -o mode=755 tmpfs run
  mkdir -p ".$INNER_STATE" ".$INNER_ROOT"/{hack,.tools}
  mount --no-mtab --bind . ".$INNER_STATE"
  mount --no-mtab --bind -o ro "$ROOT/hack" ".$INNER_ROOT/hack"
  mount --no-mtab --bind -o ro "$TOOLS" ".$INNER_ROOT/.tools"
  mount --no-mtab --move run /run
  mount -t tmpfs tmpfs /tmp
  # A component that tries to write to the host now fails instead.
  mount -o remount,bind,ro /
  cd "$STATE"
  export PATH=$INNER_PATH
}

record_host_pid
isolate_mounts
join_cgroups control-plane
create_network
forward_api_port
start_control_plane
for node in $(node_names); do
  start_service "$node" nsenter --net="/run/netns/$node" unshare --pid --fork --mount-proc \
    --uts --ipc "$INNER_ROOT/hack/cluster/node.sh" "$node"
done
# Deleting the state folder must not leave a cluster that nothing can find.
while [[ -e $STATE/init.pid ]]; do sleep 5; done
