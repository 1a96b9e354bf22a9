# shellcheck shell=bash
# The images of the chart that are ours, and where their archives are.

# Prints each one's key in the chart's values, and its name.
chart_images() {
  sed -n 's|^ *\([A-Za-z]*\): .*repository: gpu-burnin/\([a-z-]*\).*|\1 \2|p' "$ROOT/charts/gpu-burnin/values.yaml"
}

# Prints the names in $IMAGES, or else all.
chosen_images() {
  local name all
  all=$(chart_images | cut -d ' ' -f 2)
  for name in ${IMAGES:-$all}; do
    grep -qxF "$name" <<<"$all" || die "the chart has no image '$name'; choose from ${all//$'\n'/ }"
    echo "$name"
  done
}

# built_as NAME ARCH: training-cpu packs this machine's PyTorch. Elsewhere `training`, which runs on CPUs too, serves.
built_as() { if [[ $1 == training-cpu && $2 != "$HOST_ARCH" ]]; then echo training; else echo "$1"; fi; }

# archive_of NAME ARCH
archive_of() { echo "$(build_folder "$2")/images/$(built_as "$1" "$2").tar"; }
