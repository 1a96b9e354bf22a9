#!/usr/bin/env bash
# Builds images from their Dockerfiles into build/images/NAME.tar.
#
# Usage: hack/images.sh [NAME...]   by default all of the chart's that are ours, such as operator and worker;
#                                   or a folder's name in tests/images
#        hack/images.sh --tests     every image in tests/images
#        hack/images.sh --base      only fetch or bootstrap the base image
#        hack/images.sh --push      build the default images and push them to $REGISTRY
#
# REGISTRY  a prefix for the names, such as registry.example.com/team
# BUILDER   docker, podman or buildah (default: the first of docker, buildah, podman that works)
# BASE      the base image, or `bootstrap` to make one from Debian's packages
set -euo pipefail
# shellcheck source=hack/lib/common.sh
source "$(dirname "$0")/lib/common.sh"
# shellcheck source=hack/images/builder.sh
source "$ROOT/hack/images/builder.sh"
# shellcheck source=hack/images/base.sh
source "$ROOT/hack/images/base.sh"

# Those of the chart's images that are ours.
mapfile -t PRODUCT_IMAGES < <(sed -n 's|.*repository: gpu-burnin/\([a-z-]*\).*|\1|p' "$ROOT/charts/gpu-burnin/values.yaml")
ARCHIVES=build/images

image_name() { echo "${REGISTRY:+${REGISTRY%/}/}gpu-burnin/$1:$(project_version)"; }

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
  sed -z 's/\\\n/ /g' "$1" | tr -d '[]",' |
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
  local name=$1 base=$2 base_id=$3 archive=$ARCHIVES/$1.tar dockerfile image inputs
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

# skopeo runs as the user and reads the logins of all three builders.
push_images() {
  local name
  for name; do
    say "Pushing $(image_name "$name")"
    skopeo copy --quiet "docker-archive:$ARCHIVES/$name.tar" "docker://$(image_name "$name")"
  done
}

main() {
  shopt -s inherit_errexit nullglob
  cd "$ROOT"
  mkdir -p "$ARCHIVES" "$TOOLS"
  exec 9>"$TOOLS/images.lock"
  flock 9
  case ${1:-} in
    '') build_images "${PRODUCT_IMAGES[@]}" ;;
    --base) build_images ;;
    --tests)
      local folders=(tests/images/*/Dockerfile)
      folders=("${folders[@]%/Dockerfile}")
      build_images "${folders[@]##*/}"
      ;;
    --push)
      [[ -n ${REGISTRY:-} ]] || die "say where to push: make push REGISTRY=host/path"
      build_images "${PRODUCT_IMAGES[@]}"
      push_images "${PRODUCT_IMAGES[@]}"
      ;;
    *) build_images "$@" ;;
  esac
}

main "$@"
