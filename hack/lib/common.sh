# shellcheck shell=bash
# Paths and small helpers for every script in hack/.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
# Worktrees may share it through a link.
TOOLS=$(realpath -m "$ROOT/.tools")
# An ordinary user's PATH lacks the sbin folders on Debian.
export PATH=$TOOLS/bin:$PATH:/usr/sbin:/sbin

say() { printf '%s\n' "$*" >&2; }

die() {
  say "error: $*"
  exit 1
}

have() { command -v "$1" >/dev/null; }

# Runs a command as root. sudo clears the environment, so pass variables with `env`.
as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    have sudo || die "this step needs root, and sudo is not installed"
    sudo "$@"
  fi
}

# quietly COMMAND...: shows the command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) && return
  say "$output"
  return 1
}

# retry_for SECONDS COMMAND...: repeats the command until it succeeds.
retry_for() {
  local deadline=$((SECONDS + $1))
  shift
  until "$@"; do
    ((SECONDS < deadline)) || return 1
    sleep 0.5
  done
}

# gather_headers FOLDER: copies the worker's header-only dependencies, for a machine that cannot install them.
gather_headers() {
  local headers=(/usr/include/{CLI,fmt,nlohmann,xxhash.h})
  # All or none, since a part would look like the whole.
  ls -d "${headers[@]}" >/dev/null && mkdir -p "$1" && cp -rLu "${headers[@]}" "$1"
}

project_version() { sed -n 's/^project(.* VERSION \([0-9.]*\).*/\1/p' "$ROOT/CMakeLists.txt"; }
