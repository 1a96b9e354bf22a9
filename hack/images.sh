#!/usr/bin/env bash
# Builds images from their Dockerfiles into build/images/NAME.tar.
#
# Usage: hack/images.sh [NAME...]   by default those in $IMAGES, or all of the chart's that are ours;
#                                   or a folder's name in tests/images
#        hack/images.sh --tests     every image in tests/images
#        hack/images.sh --arch ARCH ...   the same for amd64 or arm64; the other machine's go to build/ARCH/images
#
# REGISTRY  a prefix for the names, such as registry.example.com/team
# BUILDER   docker, podman or buildah (default: the first of docker, buildah, podman that works)
# BASE      the base image, or `bootstrap` to make one from Debian's packages
set -euo pipefail
# shellcheck source=hack/lib/common.sh
source "$(dirname "$0")/lib/common.sh"
# shellcheck source=hack/lib/architectures.sh
source "$ROOT/hack/lib/architectures.sh"
# shellcheck source=hack/images/catalog.sh
source "$ROOT/hack/images/catalog.sh"
# shellcheck source=hack/images/builder.sh
source "$ROOT/hack/images/builder.sh"
# shellcheck source=hack/images/base.sh
source "$ROOT/hack/images/base.sh"

image_name() { echo "${REGISTRY:+${REGISTRY%/}/}gpu-burnin/$1:$(project_version)$(tag_suffix)"; }

dockerfile_of() {
  local folder
  for folder in "$1" "workload-images/$1" "tests/images/$1"; do
    if [[ $1 != */* && -f $folder/Dockerfile ]]; then
      echo "$folder/Dockerfile"
      return
    fi
  done
  die "no Dockerfile for the image '$1'"
}

# Prints the paths and patterns that a Dockerfile copies from the build context.
copied_paths() {
  sed -z -e 's/\\\n/ /g' -e "s|\${BUILD}|$(build_folder "$ARCH")|g" "$1" | tr -d '[]",' |
    awk '$1 ~ /^(COPY|ADD)$/ && !/--from=/ { for (i = 2; i < NF; i++) if ($i !~ /^--/) print $i }'
}

# fingerprint DOCKERFILE IMAGE BASE-ID: changes whenever the built image would.
fingerprint() {
  local pattern inputs=("$1")
  while read -r pattern; do
    compgen -G "$pattern" >/dev/null || die "$1 copies $pattern, which is missing; run 'make images'"
    mapfile -t -O "${#inputs[@]}" inputs < <(compgen -G "$pattern")
  done < <(copied_paths "$1")
  {
    echo "$2 $3"
    find -L "${inputs[@]}" -name __pycache__ -prune -o -type f -printf '%m ' -exec sha256sum {} \; | sort
  } | sha256sum
}

build_image() {
  local name=$1 base=$2 base_id=$3 archive dockerfile image inputs
  archive=$(archive_of "$name" "$ARCH")
  dockerfile=$(dockerfile_of "$name")
  image=$(image_name "$name")
  inputs=$(fingerprint "$dockerfile" "$image" "$base_id")
  if [[ -f $archive && -f $archive.inputs && $(<"$archive.inputs") == "$inputs" ]]; then
    say "$image is up to date"
    return
  fi
  say "Building $image with $BUILDER"
  rm -f "$archive.inputs" "$archive.part"
  quietly builder_build "$dockerfile" "$image" "$base" || die "could not build $image"
  quietly builder_save "$image" "$archive.part"
  mv -f "$archive.part" "$archive"
  echo "$inputs" >"$archive.inputs"
}

# Packs what runs of the PyTorch that hack/setup.sh has installed.
pack_torch() {
  local stamp=$TOOLS/stamps/torch
  [[ -f $stamp ]] || die "PyTorch is missing; run 'hack/setup.sh torch'"
  [[ ! build/torch.tar -nt $stamp ]] || return 0
  tar -C "$TOOLS/conda/torch" --owner 0 --group 0 -cf build/torch.tar.part \
    --exclude={'*.a','*.bak','*.pyi',include,tests,terminfo,'libpython3*','libprotoc*','libompd*'} \
    --exclude=site-packages/{pip,networkx,pygments,sympy,torch/_dynamo,torch/_inductor} \
    bin/{python3,python3.12,torch_shm_manager} lib
  mv build/torch.tar.part build/torch.tar
}

build_images() {
  local name parent base base_id
  for name; do dockerfile_of "$name" >/dev/null; done
  choose_builder
  base=$(provide_base)
  base_id=$(builder_image_id "$base")
  for name; do
    name=$(built_as "$name" "$ARCH")
    [[ $name != training-cpu ]] || pack_torch
    parent=$(sed -n 's|^ARG BASE=gpu-burnin/||p' "$(dockerfile_of "$name")")
    if [[ -n $parent ]]; then
      build_image "$parent" "$base" "$base_id"
      build_image "$name" "$(image_name "$parent")" "$(builder_image_id "$(image_name "$parent")")"
    else
      build_image "$name" "$base" "$base_id"
    fi
  done
}

main() {
  shopt -s inherit_errexit nullglob
  cd "$ROOT"
  if [[ ${1:-} == --arch ]]; then
    ARCH=${2:?--arch needs amd64 or arm64}
    check_architectures "$ARCH"
    shift 2
  fi
  mkdir -p "$(build_folder "$ARCH")/images" "$TOOLS"
  exec 9>"$TOOLS/images.lock"
  flock 9
  case ${1:-} in
    '')
      local names
      names=$(chosen_images)
      # shellcheck disable=SC2086
      build_images $names
      ;;
    --tests)
      local folders=(tests/images/*/Dockerfile)
      folders=("${folders[@]%/Dockerfile}")
      build_images "${folders[@]##*/}"
      ;;
    *) build_images "$@" ;;
  esac
}

main "$@"
