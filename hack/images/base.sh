# shellcheck shell=bash
# The base image: Debian 12 from a registry, or bootstrapped from this machine's apt sources.

STOCK_BASE=debian:12-slim

bootstrapped_base() { echo "localhost/gpu-burnin/base:12$(tag_suffix)"; }

host_apt_proxy() {
  local variable=$1_proxy configured=
  have apt-config && eval "$(apt-config shell configured "Acquire::$1::Proxy")"
  [[ $configured == *://* ]] || configured=${!variable:-}
  echo "$configured"
}

# Prints this machine's sources of Debian 12 as sources.list lines.
host_apt_sources() {
  local uri release
  # shellcheck disable=SC2016
  apt-get indextargets --format '$(REPO_URI) $(RELEASE) $(CODENAME)' \
    'Created-By: Packages' 'Origin: Debian' 'Component: main' |
    awk '$3 ~ /^bookworm(-updates|-security)?$/ { print $1, $2 }' | sort -u |
    while read -r uri release; do
      # Debian's cloud images name a file of mirrors, which the base would not have.
      if [[ $uri == mirror+file:* ]]; then
        uri=${uri#mirror+file:}
        uri=$(awk '/^http/ { print $1; exit }' "${uri%/}")
      fi
      echo "deb $uri $release main"
    done
}

# shellcheck disable=SC2016  # mmdebstrap's hooks get the new root as $1.
bootstrap_base() (
  say "Bootstrapping a Debian 12 base image for $ARCH"
  context=$(mktemp -d "$TOOLS/base.XXXXXX")
  trap 'as_root rm -rf --one-file-system "$context"' EXIT
  [[ -n $(host_apt_sources) ]] || quietly as_root apt-get update || true
  host_apt_sources >"$context/sources.list"
  [[ -s $context/sources.list ]] || die "apt has no source of Debian 12 to bootstrap a base from"

  options=(--variant=apt
    --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*'
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-include=/usr/share/doc/*/copyright'
    --dpkgopt=force-unsafe-io --aptopt='Acquire::Languages "none"'
    --customize-hook='rm -f "$1/etc/hostname"; : >"$1/etc/resolv.conf"')
  # A user namespace may make no device files.
  if is_emulated; then options+=(--architectures="$ARCH" --skip=check/qemu --skip=output/dev); fi
  if grep -q https:// "$context/sources.list"; then
    options+=(--customize-hook='mkdir -p "$1/etc/ssl/certs"'
      --customize-hook='copy-in /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs')
  fi
  quietly as_root env TMPDIR="$context" http_proxy="$(host_apt_proxy http)" \
    https_proxy="$(host_apt_proxy https)" "$ROOT/hack/emulate.sh" "$ARCH" unshare --mount \
    mmdebstrap "${options[@]}" bookworm "$context/root.tar" "$context/sources.list"
  quietly builder_build "$ROOT/hack/images/base.Dockerfile" "$(bootstrapped_base)" scratch "$context"
)

# Prints the name of a base image that the builder holds, getting one first if need be.
provide_base() {
  local base=${BASE:-}
  if [[ -z $base ]]; then
    if builder_holds "$STOCK_BASE"; then
      base=$STOCK_BASE
    elif builder_holds "$(bootstrapped_base)"; then
      base=bootstrap
    elif builder_pull "$STOCK_BASE" &>/dev/null; then
      base=$STOCK_BASE
    else
      say "Could not pull $STOCK_BASE"
      base=bootstrap
    fi
  fi
  if [[ $base == bootstrap ]]; then
    base=$(bootstrapped_base)
    builder_holds "$base" || bootstrap_base
  else
    builder_holds "$base" || quietly builder_pull "$base" || die "could not pull $base"
  fi
  echo "$base"
}
