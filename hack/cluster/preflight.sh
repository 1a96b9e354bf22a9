# shellcheck shell=bash
# Finds out whether this machine can run the cluster, before anything starts.

cannot_run() { die "this machine cannot run the local cluster: $*"; }

check_tools() {
  local tool
  for tool in etcd kube-apiserver kubelet kubectl coredns containerd runc ip jq openssl socat; do
    have "$tool" || die "$tool is missing; run 'hack/setup.sh cluster'"
  done
}

check_cgroups() {
  local parents parent controller
  [[ -n $(cgroup_mounts) ]] || cannot_run "no cgroups are mounted under /sys/fs/cgroup"
  parents=$(parent_cgroups) ||
    cannot_run "no cgroup above this process hands down the controllers ${CGROUP_CONTROLLERS[*]}." \
      "On a host, enable them: echo '${CGROUP_CONTROLLERS[*]/#/+}' >/sys/fs/cgroup/cgroup.subtree_control"
  while read -r parent; do
    [[ -w $parent ]] || cannot_run "$parent is read-only, as in a container that is not privileged"
  done <<<"$parents"
  is_cgroup_v2 && return
  for controller in cpu cpuacct cpuset memory devices; do
    [[ -d /sys/fs/cgroup/$controller ]] || cannot_run "the $controller cgroup is not mounted"
  done
}

check_machine() {
  local available_mib
  [[ $(uname -s) == Linux ]] || cannot_run "it needs Linux"
  unshare --mount --pid --fork --mount-proc --net --uts --ipc --cgroup true 2>/dev/null ||
    cannot_run "root may not create namespaces here, as in a container that is not privileged"
  check_tools
  unshare --net sh -c 'ip link add type bridge && ip link add type veth' 2>/dev/null ||
    cannot_run "the kernel offers no bridge or no veth devices"
  check_cgroups
  [[ -c /dev/kmsg ]] || cannot_run "/dev/kmsg is missing, and the kubelet needs it"
  available_mib=$(awk '/^MemAvailable:/ { print int($2 / 1024) }' /proc/meminfo)
  ((available_mib >= 2048)) || cannot_run "it needs 2048 MiB of free memory and has $available_mib"
}

# overlayfs cannot sit on every file system; `native` copies layers instead.
choose_snapshotter() (
  mkdir -p "$STATE"/probe/{lower,upper,work,merged}
  cd "$STATE/probe" || exit
  if unshare --mount mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work overlay merged \
    2>/dev/null; then
    echo overlayfs
  else
    echo native
  fi
)
