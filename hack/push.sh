#!/usr/bin/env bash
# Builds the images from the compiled programs, and pushes each under one tag for all architectures.
# Writes build/pushed.yaml, the chart's values that name exactly those images.
#
# REGISTRY  where to, such as registry.example.com/team
# ARCHS     default: amd64 arm64
# IMAGES    default: all of the chart's that are ours
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=hack/lib/common.sh
source "$(dirname "$0")/lib/common.sh"
# shellcheck source=hack/lib/toolchain.sh
source "$ROOT/hack/lib/toolchain.sh"
# shellcheck source=hack/lib/architectures.sh
source "$ROOT/hack/lib/architectures.sh"
# shellcheck source=hack/images/catalog.sh
source "$ROOT/hack/images/catalog.sh"

INDEX_TYPE=application/vnd.oci.image.index.v1+json
VALUES=build/pushed.yaml

# Only our own archives are read, and they have no signatures for a policy to check.
copy_image() { skopeo --insecure-policy --tmpdir "$scratch" copy --quiet "$@"; }

# gather NAME LAYOUT: makes an OCI layout that holds one index, of the image for each architecture.
gather() {
  local name=$1 layout=$2 arch archive digest
  for arch in "${architectures[@]}"; do
    archive=$(archive_of "$name" "$arch")
    [[ $(tar -xOf "$archive" "$(tar -xOf "$archive" manifest.json | jq -r '.[0].Config')" |
      jq -r .architecture) == "$arch" ]] || die "$archive is not for $arch; is the base image?"
    copy_image "docker-archive:$archive" "oci:$layout:$arch"
  done
  jq -c --arg type "$INDEX_TYPE" '{schemaVersion: 2, mediaType: $type, manifests: [.manifests[] |
    {mediaType, digest, size, platform: {os: "linux", architecture: .annotations["org.opencontainers.image.ref.name"]}}
    ] | sort_by(.platform.architecture)}' "$layout/index.json" >"$layout/all"
  digest=$(sha256sum <"$layout/all" | cut -d ' ' -f 1)
  jq -n --arg type "$INDEX_TYPE" --arg digest "sha256:$digest" --argjson size "$(stat -c %s "$layout/all")" \
    '{schemaVersion: 2, manifests: [{mediaType: $type, digest: $digest, size: $size}]}' >"$layout/index.json"
  mv "$layout/all" "$layout/blobs/sha256/$digest"
}

# Prints the pushed image's digest. skopeo runs as the user, and reads the logins of all three builders.
push_image() {
  local image options=()
  image=$registry/gpu-burnin/$1:$(project_version)
  say "Pushing $image for ${architectures[*]}"
  # As with Docker and containerd, a registry on loopback needs no TLS.
  [[ ! $registry =~ ^(localhost|127\.0\.0\.1)(:[0-9]+)?(/|$) ]] || options+=(--dest-tls-verify=false)
  gather "$1" "$scratch/layout"
  copy_image --all --retry-times 3 --digestfile "$scratch/digest" "${options[@]}" "oci:$scratch/layout" "docker://$image" ||
    die "could not push $image; are you logged in to ${registry%%/*}?"
  rm -r "$scratch/layout"
  cat "$scratch/digest"
}

cd "$ROOT"
[[ -n ${REGISTRY:-} ]] || die "say where to push: REGISTRY=host/path"
registry=${REGISTRY%/}
read -ra architectures <<<"${ARCHS:-amd64 arm64}"
check_architectures "${architectures[@]}"
names=$(chosen_images)

for arch in "${architectures[@]}"; do REGISTRY='' hack/images.sh --arch "$arch"; done

# Not in /tmp, which may be too small for the images.
scratch=$(mktemp -d "$ROOT/build/push.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
rm -f "$VALUES"
printf 'registry: "%s"\nimages:\n' "$registry" >"$scratch/values"
for name in $names; do
  digest=$(push_image "$name")
  chart_images | awk -v name="$name" -v digest="$digest" '$2 == name { print "  " $1 ": {digest: \"" digest "\"}" }' \
    >>"$scratch/values"
done
mv "$scratch/values" "$VALUES"
