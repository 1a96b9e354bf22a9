# shellcheck shell=bash
# One set of commands over docker, podman and buildah. Paths are relative to the repository root.

# podman and buildah run as root, since rootless builds need subordinate ids that many machines
# lack. They keep their layers in .tools, and their mounts and caches in a namespace.
builder() {
  if [[ $BUILDER == docker ]]; then
    docker "$@"
    return
  fi
  local variable passed=()
  for variable in {http,https,no}_proxy CONTAINERS_REGISTRIES_CONF REGISTRY_AUTH_FILE; do
    [[ -z ${!variable:-} ]] || passed+=("$variable=${!variable}")
  done
  # shellcheck disable=SC2016
  as_root env "${passed[@]}" unshare --mount sh -ec \
    '[ ! -d /var/lib/containers ] || mount -t tmpfs tmpfs /var/lib/containers; exec "$@"' - \
    "$BUILDER" --root "$TOOLS/layers" --runroot "$TOOLS/layers-run" \
    --storage-driver "$(storage_driver)" "$@"
}

storage_driver() {
  case $(stat --file-system --format %T "$TOOLS") in
    ext2/ext3 | xfs | btrfs | tmpfs) echo overlay ;;
    *) echo vfs ;;
  esac
}

choose_builder() {
  local candidates=(docker buildah podman)
  if [[ -n ${BUILDER:-} ]]; then
    [[ " ${candidates[*]} " == *" $BUILDER "* ]] || die "BUILDER must be one of ${candidates[*]}"
    candidates=("$BUILDER")
  fi
  for BUILDER in "${candidates[@]}"; do
    have "$BUILDER" && builder info &>/dev/null && return
  done
  die "no working image builder (tried ${candidates[*]}); 'hack/setup.sh images' installs buildah"
}

# Fails if the builder does not hold the image.
builder_image_id() {
  case $BUILDER in
    buildah) builder inspect --type image --format '{{.FromImageID}}' "$1" ;;
    *) builder image inspect --format '{{.Id}}' "$1" ;;
  esac
}

# builder_build DOCKERFILE IMAGE BASE [CONTEXT]
builder_build() {
  local options=(--file "$1" --tag "$2" --build-arg "BASE=$3") scheme proxy
  for scheme in http https; do
    # Builders keep these two arguments out of the image, so a proxy's password stays here.
    proxy=$(host_apt_proxy "$scheme")
    [[ -z $proxy ]] || options+=(--build-arg "${scheme}_proxy=$proxy")
  done
  # chroot isolation needs no container runtime, cgroups or network set-up.
  [[ $BUILDER == docker ]] || options+=(--layers --isolation chroot)
  builder build "${options[@]}" "${4:-.}"
}

# builder_save IMAGE ARCHIVE
builder_save() {
  if [[ $BUILDER == docker ]]; then
    builder save --output "$2" "$1"
  else
    # Unlike `save`, this does not put localhost/ in front of the name.
    builder push --quiet "$1" "docker-archive:$2:$1"
    as_root chown "$(id -u):$(id -g)" "$2"
  fi
}
