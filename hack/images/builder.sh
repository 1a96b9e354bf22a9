# shellcheck shell=bash
# One set of commands over docker, podman and buildah. Paths are relative to the repository root.

# What the builder builds for.
ARCH=$HOST_ARCH

is_emulated() { [[ $ARCH != "$HOST_ARCH" ]]; }

tag_suffix() { if is_emulated; then echo "-$ARCH"; fi; }

# podman and buildah run as root, since rootless builds need subordinate ids that many machines
# lack. They keep their layers in .tools, and their mounts and caches in a namespace.
builder() {
  if [[ $BUILDER == docker ]]; then
    docker "$@"
    return
  fi
  local variable passed=() layers
  layers=$TOOLS/layers
  machine_runs "$ARCH" || layers+=-emulated
  for variable in {http,https,no}_proxy CONTAINERS_REGISTRIES_CONF REGISTRY_AUTH_FILE; do
    [[ -z ${!variable:-} ]] || passed+=("$variable=${!variable}")
  done
  # shellcheck disable=SC2016
  as_root env "${passed[@]}" "$ROOT/hack/emulate.sh" "$ARCH" unshare --mount sh -ec \
    '[ ! -d /var/lib/containers ] || mount -t tmpfs tmpfs /var/lib/containers; exec "$@"' - \
    "$BUILDER" --root "$layers" --runroot "$layers-run" \
    --storage-driver "$(storage_driver)" "$@"
}

storage_driver() {
  # In the user namespace of hack/emulate.sh, an overlay cannot record a removed folder.
  if ! machine_runs "$ARCH"; then
    echo vfs
    return
  fi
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
    have "$BUILDER" && ARCH=$HOST_ARCH builder info &>/dev/null && return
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

# Whether the builder holds the image, and for this architecture.
builder_holds() {
  local inspect=(image inspect --format '{{.Architecture}}')
  [[ $BUILDER != buildah ]] || inspect=(inspect --type image --format '{{.OCIv1.Architecture}}')
  [[ $(builder "${inspect[@]}" "$1" 2>/dev/null) == "$ARCH" ]]
}

builder_pull() { builder pull --platform "linux/$ARCH" "$1"; }

# builder_build DOCKERFILE IMAGE BASE [CONTEXT]
builder_build() {
  local options=(--file "$1" --tag "$2" --build-arg "BASE=$3") scheme proxy
  if is_emulated; then options+=(--platform "linux/$ARCH" --build-arg "BUILD=$(build_folder "$ARCH")"); fi
  # A secret stays out of the image.
  [[ ! -f ${PIP_CERT:-} ]] || options+=(--secret "id=pip-cert,src=$PIP_CERT")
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

# builder_run IMAGE COMMAND...: as this user, on the machine's network, with the checkout at its own path.
builder_run() {
  local image=$1 user=$EUID:${GROUPS[0]} variable container status=0
  shift
  # Root in such a container is this user.
  if [[ $BUILDER == docker && $(docker info --format '{{.SecurityOptions}}') == *rootless* ]]; then user=0:0; fi
  local options=(--user "$user" --volume "$ROOT:$ROOT" --volume "$TOOLS:$TOOLS" --env "HOME=$TOOLS/home")
  for variable in {http,https,no}_proxy ARCHS IMAGES JOBS; do
    [[ -z ${!variable:-} ]] || options+=(--env "$variable=${!variable}")
  done
  if [[ $BUILDER != buildah ]]; then
    builder run --rm --network host --security-opt label=disable "${options[@]}" "$image" "$@"
    return
  fi
  container=$(builder from "$image")
  builder run --isolation chroot "${options[@]}" "$container" "$@" || status=$?
  builder rm "$container" >/dev/null
  return "$status"
}
