# shellcheck shell=bash
# Compiles the Go programs that the tests run beside ours. Needs hack/lib/install.sh.

GO_VERSION=1.26

# Runs the machine's Go if it is of the right version, and otherwise conda-forge's.
run_go() (
  export GOTOOLCHAIN=local CGO_ENABLED=${CGO_ENABLED:-0} GOBIN=$TOOLS/bin
  cd "$TOOLS" || exit
  if [[ $(go env GOVERSION 2>/dev/null) != "go$GO_VERSION".* ]]; then
    once go conda_create go "go-nocgo=$GO_VERSION.3"
    PATH=$TOOLS/conda/go/bin:$PATH
    unset GOROOT
  fi
  go "$@"
)

# go_module MODULE@VERSION: downloads the module and prints its folder.
go_module() {
  quietly run_go mod download "$1" && run_go list -m -f '{{.Dir}}' "$1"
}

# go_install PACKAGE@VERSION: these programs do little work, so a quick compilation matters more than quick code.
go_install() {
  say "Compiling $1; the first time takes minutes"
  GOGC=400 quietly run_go install -gcflags='all=-N -l -dwarf=false' -ldflags='-s -w' "$1"
}
