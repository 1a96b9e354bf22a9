# shellcheck shell=bash
# Starting processes, and ending them by a record that a reused pid cannot match.

# Prints the pid, start time and boot of a live process.
process_identity() {
  local stat fields
  { stat=$(<"/proc/$1/stat"); } 2>/dev/null || return 1
  read -ra fields <<<"${stat##*) }"
  [[ ${fields[0]} != Z ]] && echo "$1 ${fields[19]} $(</proc/sys/kernel/random/boot_id)"
}

recorded_pid() { cut -d ' ' -f 1 "$1"; }

is_running() { [[ -s $1 && $(process_identity "$(recorded_pid "$1")") == "$(<"$1")" ]]; }

has_ended() { ! is_running "$1"; }

kill_recorded() {
  if is_running "$1"; then
    kill -KILL "$(recorded_pid "$1")" 2>/dev/null || true
    retry_for 60 has_ended "$1" || die "process $(recorded_pid "$1") does not end"
  fi
  rm -f "$1"
}

# start_service NAME COMMAND...: runs it in the background, and leaves a mark if it ever ends.
start_service() {
  local name=$1
  shift
  {
    "$@" || true
    touch "$STATE/ended/$name"
  } >"$STATE/logs/$name.log" 2>&1 &
}

# Runs a command among the control plane's processes, mounts and network.
in_cluster() {
  nsenter --target "$(recorded_pid "$STATE/init.pid")" --mount --pid \
    env -i PATH="$INNER_PATH" nsenter --net=/run/netns/hub "$@" 9<&-
}
