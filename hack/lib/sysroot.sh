# shellcheck shell=bash
# Debian's packages of any architecture, unpacked into a folder. Needs no root, and leaves the machine's apt as it is.

# download_packages FOLDER ARCH PACKAGE...: with all that they depend on.
download_packages() {
  local folder=$1 arch=$2
  shift 2
  local apt=(apt-get -o "Dir::State=$folder" -o "Dir::State::status=$folder/status" -o "Dir::Cache=$folder"
    -o "APT::Architecture=$arch" -o "APT::Architectures=$arch" -o Debug::NoLocking=true)
  mkdir -p "$folder"/{lists,archives}/partial
  touch "$folder/status"
  # Third-party sources may lack the architecture.
  "${apt[@]}" update &>"$folder/update.log" || true
  quietly "${apt[@]}" install --yes --download-only --no-install-recommends "$@" ||
    die "could not download the packages for $arch: $(<"$folder/update.log")"
}

# unpack_package ARCHIVE ROOT: also records it in ROOT/dpkg, where dpkg-shlibdeps finds a library's package.
unpack_package() {
  local archive=$1 root=$2 control=$2/dpkg/control name file
  dpkg-deb --control "$archive" "$control"
  name=$(sed -n 's/^Package: //p' "$control/control")
  if grep -qx 'Multi-Arch: same' "$control/control"; then
    name+=:$(sed -n 's/^Architecture: //p' "$control/control")
  fi
  dpkg-deb --vextract "$archive" "$root" |
    awk -v root="$root" '/\.so/ { print root substr($0, 2) }' >"$root/dpkg/info/$name.list"
  for file in shlibs symbols; do
    [[ ! -f $control/$file ]] || mv "$control/$file" "$root/dpkg/info/$name.$file"
  done
  printf '%s\nStatus: install ok installed\n\n' "$(<"$control/control")" >>"$root/dpkg/status"
  rm -r "$control"
}

# unpack_root NAME ARCH PACKAGE...: makes .tools/debian/NAME.
unpack_root() {
  local root=$TOOLS/debian/$1 archive link
  say "Unpacking from Debian, for $2: ${*:3}"
  rm -rf "$root"
  mkdir -p "$root"/dpkg/{info,updates}
  echo 1 >"$root/dpkg/info/format"
  download_packages "$root/apt" "${@:2}"
  for archive in "$root"/apt/archives/*.deb; do unpack_package "$archive" "$root"; done
  rm -r "$root/apt"
  # An absolute link would lead to the machine's own file.
  find "$root" -type l -lname '/*' | while read -r link; do
    ln -sfn "$root$(readlink "$link")" "$link"
  done
}
