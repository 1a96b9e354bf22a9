#!/usr/bin/env bash
# Writes a bill of materials, in SPDX, for each image that has been built.
#
# Usage: hack/sbom.sh FOLDER
#
# ARCHS, IMAGES   as for hack/push.sh
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=hack/lib/common.sh
source "$(dirname "$0")/lib/common.sh"
# shellcheck source=hack/lib/architectures.sh
source "$ROOT/hack/lib/architectures.sh"
# shellcheck source=hack/images/catalog.sh
source "$ROOT/hack/images/catalog.sh"

folder=${1:?usage: hack/sbom.sh FOLDER}
version=$(project_version)
names=$(chosen_images)
mkdir -p "$folder"
for arch in ${ARCHS:-amd64 arm64}; do
  for name in $names; do
    archive=$ROOT/$(archive_of "$name" "$arch")
    [[ -f $archive ]] || die "$archive is missing; run 'make images ARCHS=$arch'"
    say "Listing what $name holds on $arch"
    SYFT_CHECK_FOR_APP_UPDATE=false quietly syft scan "docker-archive:$archive" --source-name "gpu-burnin/$name" \
      --source-version "$version" --output "spdx-json=$folder/${name}_${version}_$arch.spdx.json"
  done
done
