#!/usr/bin/env bash
# A node's first process, in its own PID, mount, network, UTS, IPC and cgroup namespaces.
set -euo pipefail
# shellcheck source=hack/cluster/inner.sh
source "$(dirname "$0")/inner.sh"
# shellcheck source=hack/cluster/node-config.sh
source "$ROOT/hack/cluster/node-config.sh"

NODE=$1
NODE_DIR=$STATE/nodes/$NODE

# A cgroup namespace is rooted where its process is at that moment: join first, then unshare.
if [[ ${2:-} != joined ]]; then
  join_cgroups "$NODE"
  exec unshare --cgroup "$0" "$NODE" joined
fi

mount_private_folders() {
  mkdir -p "$NODE_DIR"/{lib,log}
  mount --bind "$NODE_DIR/lib" /var/lib
  mount --bind "$NODE_DIR/log" /var/log
  # The new /run is put together at /tmp, because it must keep /run/cluster.
  mount -t tmpfs -o mode=755 tmpfs /tmp
  mkdir /tmp/cluster
  mount --rbind /run/cluster /tmp/cluster
  mount --no-mtab --move /tmp /run
}

# The kubelet writes these machine-wide settings unless they already have its values.
shield_kernel_settings() {
  local folder setting
  for folder in /proc/sys/vm /proc/sys/kernel; do mount --bind -o ro "$folder" "$folder"; done
  for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    echo "${setting#*=}" >"/run/${setting//\//.}"
    mount --bind "/run/${setting//\//.}" "/proc/sys/${setting%=*}"
  done
}

# With the cluster's DNS, pulling an absent image fails at once instead of timing out.
use_cluster_dns() {
  local target
  target=$(realpath -m /etc/resolv.conf)
  echo "nameserver $DNS_ADDRESS" >/run/resolv.cluster
  if [[ $target == /run/* ]]; then
    install -D -m 644 /run/resolv.cluster "$target"
  elif [[ -f $target ]]; then
    mount --bind /run/resolv.cluster "$target"
  fi
}

# A kubelet registers only when it starts. The file `rejoin` asks for that, and holds the taints.
run_kubelet() {
  local taints=()
  while true; do
    kubelet --config "$NODE_DIR/kubelet.yaml" --kubeconfig "$STATE/pki/$NODE.kubeconfig" \
      --node-ip "$(node_address "$NODE")" --node-labels hall=demo "${taints[@]}" &
    until [[ -s $NODE_DIR/rejoin ]]; do
      kill -0 $! || return
      sleep 1
    done
    kill $!
    wait $! || true
    taints=(--register-with-taints "$(<"$NODE_DIR/rejoin")")
    rm "$NODE_DIR/rejoin"
  done
}

echo "$NODE" >/proc/sys/kernel/hostname
mount_private_folders
remount_cgroups
shield_kernel_settings
use_cluster_dns
mount --make-rshared /
write_node_config

start_service "$NODE-containerd" containerd --config "$NODE_DIR/containerd.toml"
await_apiserver
start_service "$NODE-kubelet" run_kubelet
wait
