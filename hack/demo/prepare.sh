# shellcheck shell=bash
# Installs and builds what the demo needs, with downloads running beside the compiler.

# in_background NAME COMMAND...: the output is held back until `collect NAME`.
declare -A background_jobs
in_background() {
  "${@:2}" &>"build/demo-$1.log" &
  background_jobs[$1]=$!
}

collect() {
  local status=0
  wait "${background_jobs[$1]}" || status=$?
  unset "background_jobs[$1]"
  cat "build/demo-$1.log"
  return "$status"
}

# Background jobs ignore Ctrl-C, so each one's process tree is ended by hand.
end_process_tree() {
  local children child
  children=$(cat /proc/"$1"/task/*/children 2>/dev/null) || true
  kill "$1" 2>/dev/null || true
  for child in $children; do end_process_tree "$child"; done
}

end_background_jobs() {
  local pid
  for pid in $(jobs -pr); do end_process_tree "$pid"; done
}

build_programs() {
  step "Installing tools"
  hack/setup.sh cluster
  # Before the long part, so that a machine that cannot run the cluster says so at once.
  hack/cluster.sh check
  hack/setup.sh --packages build images mpi-operator

  step "Building the programs"
  mkdir -p build
  trap end_background_jobs EXIT
  in_background mpi-operator hack/setup.sh mpi-operator
  in_background tool-images hack/images.sh tools hpl-cpu
  make --no-print-directory build PROGRAMS="burnin-operator burnin-worker"
  # The command line is in no image, and takes the time that starting the cluster spends waiting.
  in_background command-line nice make --no-print-directory build
  collect tool-images
}

start_cluster() {
  step "Starting the cluster, and building the images"
  in_background our-images hack/images.sh operator worker
  if [[ ! -f $TOOLS/stamps/mpi-operator ]]; then step "Waiting for the MPI Operator to compile"; fi
  collect mpi-operator
  export no_proxy=127.0.0.1 NO_PROXY=127.0.0.1
  hack/cluster.sh up "$NODE_COUNT"
  trap 'end_background_jobs; say "The cluster is still running. To look around:"; show_next_steps >&2' EXIT
  hack/cluster.sh load build/images/{tools,hpl-cpu}.tar
  collect our-images
  hack/cluster.sh load build/images/{operator,worker}.tar
}
