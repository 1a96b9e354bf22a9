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

prepare_images_and_tools() {
  step "Installing tools"
  hack/setup.sh cluster
  # Before the long part, so that a machine that cannot run the cluster says so at once.
  hack/cluster.sh check
  hack/setup.sh --packages build images mpi-operator

  step "Building the programs"
  mkdir -p build
  trap end_background_jobs EXIT
  in_background mpi-operator nice hack/setup.sh mpi-operator
  in_background base hack/images.sh --base
  make --no-print-directory build

  step "Building the images"
  collect base
  hack/images.sh operator worker tools hpl-cpu
  if [[ ! -f $TOOLS/stamps/mpi-operator ]]; then step "Waiting for the MPI Operator to compile"; fi
  collect mpi-operator
  trap - EXIT
}
