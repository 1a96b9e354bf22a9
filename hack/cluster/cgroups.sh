# shellcheck shell=bash
# The cluster has one cgroup in each hierarchy, listed in $STATE/cgroups. Below it are one for the
# control plane and one for each node.

CGROUP_CONTROLLERS=(cpu memory pids)

is_cgroup_v2() { [[ -f /sys/fs/cgroup/cgroup.controllers ]]; }

# Prints each hierarchy's mount point, type and options.
cgroup_mounts() {
  awk '$3 ~ /^cgroup2?$/ && $2 ~ "^/sys/fs/cgroup" && !seen[$2]++ { print $2, $3, $4 }' /proc/mounts
}

# own_cgroup MOUNT TYPE OPTIONS: prints this process's cgroup in that hierarchy.
own_cgroup() {
  local controllers path
  while IFS=: read -r _ controllers path; do
    if [[ $2 == cgroup2 && -z $controllers || $2 == cgroup && ,$3, == *,${controllers%%,*},* ]]; then
      # A container may have its own cgroup mounted as the top.
      [[ -d $1$path ]] || path=
      echo "$1${path%/}"
    fi
  done </proc/self/cgroup
}

delegates_controllers() {
  local controller
  for controller in "${CGROUP_CONTROLLERS[@]}"; do
    grep -qw "$controller" "$1/cgroup.subtree_control" || return 1
  done
}

# Prints the cgroups under which the cluster's go. In v2 a cgroup that holds processes cannot hand
# controllers down, so there it is the nearest ancestor that does.
parent_cgroups() {
  local mount type options parent
  if is_cgroup_v2; then
    parent=$(own_cgroup /sys/fs/cgroup cgroup2 '')
    until delegates_controllers "$parent"; do
      [[ $parent != /sys/fs/cgroup ]] || return 1
      parent=${parent%/*}
    done
    echo "$parent"
  else
    cgroup_mounts | while read -r mount type options; do
      own_cgroup "$mount" "$type" "$options"
    done
  fi
}

make_cgroup() {
  local setting
  mkdir "$1"
  # A new v1 cpuset is empty, and takes no process until it is filled.
  if ! is_cgroup_v2 && [[ -f $1/cpuset.cpus ]]; then
    for setting in cpuset.cpus cpuset.mems; do cat "$1/../$setting" >"$1/$setting"; done
  fi
}

delegate_all_controllers() {
  sed 's/[a-z_]\+/+&/g' "$1/cgroup.controllers" >"$1/cgroup.subtree_control"
}

create_cgroups() {
  local name parent member
  name=gpu-burnin-$(cut -c 1-8 /proc/sys/kernel/random/uuid)
  while read -r parent; do
    echo "$parent/$name" >>"$STATE/cgroups"
    make_cgroup "$parent/$name"
    if is_cgroup_v2; then delegate_all_controllers "$parent/$name"; fi
    for member in control-plane $(node_names); do make_cgroup "$parent/$name/$member"; done
  done < <(parent_cgroups)
}

# join_cgroups MEMBER: moves this shell.
join_cgroups() {
  local cgroup
  while read -r cgroup; do echo 0 >"$cgroup/$1/cgroup.procs"; done <"$STATE/cgroups"
}

# In a new cgroup namespace, makes /sys/fs/cgroup show only that namespace.
remount_cgroups() {
  local mounts mount type options controller
  if is_cgroup_v2; then
    umount --recursive /sys/fs/cgroup
    mount -t cgroup2 cgroup2 /sys/fs/cgroup
    mkdir /sys/fs/cgroup/init
    echo 0 >/sys/fs/cgroup/init/cgroup.procs
    delegate_all_controllers /sys/fs/cgroup
    return
  fi
  mounts=$(cgroup_mounts)
  umount --recursive /sys/fs/cgroup
  mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
  while read -r mount type options; do
    mkdir "$mount"
    mount -t "$type" -o "$(sed -E 's/,release_agent=[^,]*//' <<<"$options")" "$type" "$mount"
    if [[ $mount == *,* ]]; then
      for controller in $(tr , ' ' <<<"${mount##*/}"); do
        ln -s "$mount" "/sys/fs/cgroup/$controller"
      done
    fi
  done <<<"$mounts"
}

remove_cgroup_tree() { [[ ! -d $1 ]] || find "$1" -depth -type d -exec rmdir {} + 2>/dev/null; }

remove_cgroups() {
  local cgroup
  [[ -f $STATE/cgroups ]] || return 0
  while read -r cgroup; do
    [[ $cgroup == /sys/fs/cgroup*/gpu-burnin-* ]] || die "$STATE/cgroups names a foreign cgroup"
    retry_for 30 remove_cgroup_tree "$cgroup" || die "could not remove the cgroup $cgroup"
  done <"$STATE/cgroups"
}
