#!/usr/bin/env bash
# Copies the programs that pushing and deploying need into build/portable, with their loader and libraries,
# so that they run on a Linux that is not Debian 12.
set -euo pipefail
# shellcheck source=hack/lib/common.sh
source "$(dirname "$0")/lib/common.sh"

FOLDER=$ROOT/build/portable

copy_program() {
  local name=${1##*/} files loader
  mapfile -t files < <(ldd "$1" | sed -n 's|^[^/]*\(/.*\) (0x.*|\1|p')
  loader=$(printf '%s\n' "${files[@]##*/}" | grep '^ld-linux')
  cp -L "$1" "${files[@]}" "$FOLDER/lib"
  cat >"$FOLDER/bin/$name" <<SCRIPT
#!/bin/sh
lib=\$(dirname "\$(readlink -f "\$0")")/../lib
exec "\$lib/$loader" --library-path "\$lib" "\$lib/$name" "\$@"
SCRIPT
  chmod +x "$FOLDER/bin/$name"
}

rm -rf "$FOLDER"
mkdir -p "$FOLDER"/{bin,lib}
copy_program /usr/bin/jq
copy_program /usr/bin/skopeo
[[ ! -x $ROOT/build/bin/burnin ]] || copy_program "$ROOT/build/bin/burnin"
