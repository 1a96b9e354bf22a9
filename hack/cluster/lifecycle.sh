# shellcheck shell=bash
# Starting and stopping, as seen from the host.

START_TIMEOUT=${BURNIN_CLUSTER_TIMEOUT:-180}

admin_kubectl() {
  no_proxy=127.0.0.1 NO_PROXY=127.0.0.1 kubectl --kubeconfig "$CLUSTER_DIR/kubeconfig" \
    --cache-dir "$STATE/kubectl-cache" --request-timeout 20s "$@"
}

require_cluster() {
  is_running "$STATE/init.pid" || die "no cluster is running in $CLUSTER_DIR; run 'hack/cluster.sh up'"
}

show_log() {
  say "--- the end of $1.log"
  tail -n 15 "$STATE/logs/$1.log" >&2 || true
}

# await WHAT LOG COMMAND...: waits for the command to succeed, but not for a process that has ended.
await() {
  local what=$1 log=$2 deadline=$((SECONDS + START_TIMEOUT)) mark
  shift 2
  until "$@" &>/dev/null; do
    for mark in "$STATE"/ended/*; do
      [[ -e $mark ]] || continue
      show_log "${mark##*/}"
      die "${mark##*/} has stopped"
    done
    if ((SECONDS > deadline)); then
      show_log "$log"
      die "gave up waiting for $what after $START_TIMEOUT s"
    fi
    sleep 0.5
  done
}

node_is_ready() {
  [[ $(admin_kubectl get node "$1" -o json | jq '
    any(.status.conditions[]; .type == "Ready" and .status == "True")
    and all(.spec.taints[]?; .key != "node.kubernetes.io/not-ready")') == true ]]
}

await_cluster() {
  local node
  await "the API server" apiserver admin_kubectl get --raw /readyz
  touch "$STATE/apiserver-ready"
  await "the controller manager" controller-manager admin_kubectl get serviceaccount default
  for node in $(node_names); do await "$node" "$node-kubelet" node_is_ready "$node"; done
  await "DNS" coredns in_cluster "$INNER_ROOT/.tools/debian/runtime/bin/busybox" \
    nslookup -type=a kubernetes.default.svc.cluster.local "$DNS_ADDRESS"
}

# Everything runs in one PID namespace, so killing its first process ends the whole cluster, and
# its mounts and networks go with it.
start_init() {
  (
    cd "$STATE" || exit
    env -i PATH="$INNER_PATH" setsid unshare --pid --fork --mount "$ROOT/hack/cluster/init.sh" || true
    touch ended/init
  ) </dev/null &>"$STATE/logs/init.log" 9<&- &
  process_identity $! >"$STATE/watcher.pid" || true
}

abandon_start() {
  # The first process may not have recorded itself yet.
  if is_running "$STATE/watcher.pid"; then retry_for 5 test -s "$STATE/init.pid" || true; fi
  cluster_down
  say "The cluster did not start, and what had started was removed."
}

start_cluster() {
  check_machine
  [[ ! -e $CLUSTER_DIR/kubeconfig ]] || die "$CLUSTER_DIR/kubeconfig belongs to something else"
  say "Starting a cluster of $1 nodes"
  trap abandon_start EXIT
  mkdir -p "$STATE"/{logs,ended,loaded}
  # Unpacked images hold setuid programs.
  mkdir -m 700 "$STATE/nodes"
  echo "$1" >"$STATE/node-count"
  choose_snapshotter >"$STATE/snapshotter"
  create_credentials
  create_cgroups
  start_init
  await "a port for the API server" init test -s "$STATE/port"
  write_host_kubeconfig
  await_cluster
  load_pause_image
  if mpi_operator_installed; then mpi_operator_on; fi
  trap - EXIT
}

cluster_up() {
  if [[ ! $1 =~ ^[1-9][0-9]?$ ]] || (($1 > MAX_NODES)); then
    die "NODES must be a number from 1 to $MAX_NODES"
  fi
  if is_running "$STATE/init.pid" && [[ -f $STATE/started ]]; then
    [[ $(<"$STATE/node-count") == "$1" ]] ||
      die "a cluster of $(<"$STATE/node-count") nodes is running; run 'hack/cluster.sh down' first"
    write_host_kubeconfig
    await_cluster
  else
    remove_cluster
    start_cluster "$1"
    touch "$STATE/started"
  fi
  say "The cluster is ready: export KUBECONFIG=$(printf %q "$CLUSTER_DIR/kubeconfig")"
}

rejoin_node() {
  [[ $2 =~ ^[^:,\ ]+:(NoSchedule|NoExecute)$ ]] || die "TAINT must be like gpuburnin.io/pending:NoSchedule"
  admin_kubectl delete node "$1" >/dev/null
  echo "$2" >"$STATE/nodes/$1/rejoin"
  await "$1" "$1-kubelet" node_is_ready "$1"
}

forward_port() {
  nsenter --target "$(recorded_pid "$STATE/init.pid")" --mount --pid \
    env -i PATH="$INNER_PATH" "$INNER_ROOT/hack/cluster/forward-service.sh" "$1" 9<&- ||
    die "could not forward port $1"
}

remove_cluster() {
  [[ -d $STATE ]] || return 0
  kill_recorded "$STATE/init.pid"
  retry_for 5 has_ended "$STATE/watcher.pid" || true
  remove_cgroups
  rm -rf --one-file-system "$STATE" "$CLUSTER_DIR/kubeconfig"
}

cluster_down() {
  remove_cluster
  rmdir --ignore-fail-on-non-empty "$CLUSTER_DIR" 2>/dev/null || true
}
