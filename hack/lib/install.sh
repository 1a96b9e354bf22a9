# shellcheck shell=bash
# The ways in which hack/setup.sh installs things. Each does nothing when its work is already done.

MICROMAMBA_RELEASE=2.3.2-0

# once NAME COMMAND...: runs the command unless it has succeeded with the same arguments.
once() {
  local stamp=$TOOLS/stamps/$1
  shift
  # conda's environments cannot be moved.
  local work="${TOOLS%/*} $*"
  (
    flock 9
    [[ -f $stamp && $(<"$stamp") == "$work" ]] && exit
    rm -f "$stamp"
    "$@" 9>&-
    echo "$work" >"$stamp"
  ) 9>"$stamp.lock"
}

# link_tools FOLDER PROGRAM...: the links are relative, as the cluster mounts .tools elsewhere.
link_tools() {
  local folder=$1 program
  shift
  for program; do
    [[ -x $TOOLS/$folder/$program ]] || die "$program is missing; remove $TOOLS and try again"
    [[ $TOOLS/bin/$program -ef $TOOLS/$folder/$program ]] ||
      ln -sfn "../$folder/$program" "$TOOLS/bin/$program"
  done
}

apt_update() {
  [[ -z ${apt_updated:-} ]] || return 0
  # One broken third-party source fails the update, but not the installation that follows.
  quietly as_root apt-get update || say "apt-get update failed; trying with the lists at hand"
  apt_updated=yes
}

apt_install() {
  local package missing=()
  have apt-get || die "set-up needs Debian 12; hack/setup.sh lists what it installs"
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing from Debian: ${missing[*]}"
  apt_update
  quietly as_root env DEBIAN_FRONTEND=noninteractive apt-get install --yes \
    --no-install-recommends -o DPkg::Lock::Timeout=600 "${missing[@]}"
}

# apt_unpack NAME PACKAGE...: unpacks into .tools/debian/NAME, so that no system service starts.
apt_unpack() {
  local folder=$TOOLS/debian/$1 archive
  shift
  say "Unpacking from Debian: $*"
  apt_update
  rm -rf "$folder"
  mkdir -p "$folder"
  (cd "$folder" && quietly apt-get download "$@")
  for archive in "$folder"/*.deb; do
    dpkg -x "$archive" "$folder"
    rm "$archive"
  done
}

download_micromamba() {
  local platform
  case $(uname -m) in
    x86_64) platform=linux-64 ;;
    aarch64) platform=linux-aarch64 ;;
    *) die "there is no micromamba for $(uname -m)" ;;
  esac
  apt_install curl ca-certificates
  say "Downloading micromamba $1"
  curl --fail --silent --show-error --location --retry 3 --output "$TOOLS/micromamba.part" \
    "https://github.com/mamba-org/micromamba-releases/releases/download/$1/micromamba-$platform" ||
    die "could not download micromamba; put micromamba, mamba or conda on PATH"
  chmod +x "$TOOLS/micromamba.part"
  mv "$TOOLS/micromamba.part" "$TOOLS/bin/micromamba"
}

# conda_create NAME PACKAGE...: makes the environment .tools/conda/NAME.
conda_create() {
  local prefix=$TOOLS/conda/$1 client
  shift
  if ! client=$(command -v micromamba || command -v mamba || command -v conda); then
    once micromamba download_micromamba "$MICROMAMBA_RELEASE"
    client=$TOOLS/bin/micromamba
  fi
  say "Installing from conda-forge: $*"
  rm -rf "$prefix"
  quietly flock "$TOOLS/stamps/conda.lock" "$client" create --yes --prefix "$prefix" \
    --override-channels --channel conda-forge "$@"
}

# conda_create_with WHEEL NAME PACKAGE...: the same, with a package from PyPI that conda-forge lacks.
conda_create_with() {
  conda_create "${@:2}" pip
  say "Installing from PyPI: $1"
  quietly "$TOOLS/conda/$2/bin/python" -m pip install --no-deps --no-compile --only-binary :all: "$1"
}
