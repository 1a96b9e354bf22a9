#!/usr/bin/env bash
# Installs what the project needs on Debian 12: packages with apt, and tools into .tools/.
#
# Usage: hack/setup.sh [PART...]     (default: those of the first line)
# Parts: build cuda cluster images mpi-operator test torch lint
#        cross deploy device-plugin kueue packages push sanitizers sbom scale vm
set -euo pipefail
# shellcheck source=hack/lib/common.sh
source "$(dirname "$0")/lib/common.sh"
# shellcheck source=hack/lib/install.sh
source "$ROOT/hack/lib/install.sh"
# shellcheck source=hack/lib/go.sh
source "$ROOT/hack/lib/go.sh"
# shellcheck source=hack/lib/architectures.sh
source "$ROOT/hack/lib/architectures.sh"
# shellcheck source=hack/lib/sysroot.sh
source "$ROOT/hack/lib/sysroot.sh"

KUBERNETES_VERSION=1.34.3
MPI_OPERATOR_MODULE=github.com/kubeflow/mpi-operator
MPI_OPERATOR_VERSION=v0.8.2
KUEUE_MODULE=sigs.k8s.io/kueue
KUEUE_VERSION=v0.17.0
DEVICE_PLUGIN_MODULE=github.com/NVIDIA/k8s-device-plugin
DEVICE_PLUGIN_VERSION=v0.20.2
# Programs built with it run on any driver for CUDA 12.
CUDA_VERSION=12.9
PYTHON_VERSION=3.12.15
PYTEST=(pytest=9.1.1 pytest-xdist=3.8.0)
# Its older releases carry an epoch, so pip takes them for newer ones.
GRAFANA_SDK=grafana-foundation-sdk==0.0.21

LIBRARIES="libboost1.74-dev libboost-filesystem1.74-dev nlohmann-json3-dev libyaml-cpp-dev prometheus-cpp-dev
  libcli11-dev libfmt-dev libre2-dev libspdlog-dev libxxhash-dev libopenblas-dev rapidjson-dev liburiparser-dev
  libcctz-dev libcpprest-dev libarchive-dev libssl-dev zlib1g-dev"

declare -A DEBIAN_PACKAGES=(
  [build]="g++ cmake ninja-build ccache $LIBRARIES libgtest-dev libgmock-dev librapidcheck-dev
    tzdata dropbear-bin iproute2 openssl fio stressapptest"
  [cross]="ca-certificates g++-${GNU_MACHINE[$CROSS_ARCH]/_/-}-linux-gnu python3-pip"
  [cuda]="ca-certificates curl jq"
  [cluster]="ca-certificates curl iproute2 jq libseccomp2 mount openssl socat"
  [images]="ca-certificates buildah mmdebstrap mount"
  [mpi-operator]="ca-certificates curl"
  [kueue]="ca-certificates curl"
  [test]="ca-certificates chromium curl dpkg-dev file fish iproute2 jq libseccomp2 mount openssl skopeo socat zsh"
  [torch]="ca-certificates curl"
  [lint]="ca-certificates curl clang-format-19 git jq shellcheck"
  [packages]="ca-certificates curl dpkg-dev file"
  [sanitizers]="clang-19 libclang-rt-19-dev llvm-19"
  [scale]="time"
  [vm]="busybox-static cpio ibverbs-providers iproute2 kmod perftest qemu-system-x86 xz-utils"
  [slurm]="munge slurm-client slurmctld slurmd"
  [push]="ca-certificates jq skopeo"
  [deploy]="ca-certificates curl jq"
  [sbom]="ca-certificates curl"
  [device-plugin]="ca-certificates curl gcc libc6-dev"
)

install_helm() {
  once helm conda_create helm kubernetes-helm=4.2.0
  link_tools conda/helm/bin helm
}

create_cuda() {
  local prefix=$TOOLS/conda/cuda package
  conda_create cuda "cuda-version=$1" cuda-nvcc-{tools,impl} cuda-cudart-{dev,static} libcublas-dev
  # The image must carry the licence, which conda leaves in its cache.
  package=$(jq --raw-output .extracted_package_dir "$prefix"/conda-meta/libcublas-[0-9]*.json)
  cp "$package/info/licenses/LICENSE" "$prefix/EULA.txt"
}

install_cuda() {
  once cuda create_cuda "$CUDA_VERSION"
  # NVML comes with the driver, which may be newer than the toolkit.
  once nvml conda_create nvml cuda-nvml-dev=13.2.51
}

# fetch_cuda_libraries MACHINE WHEEL...: NVIDIA's own wheels, which need no emulation to install.
fetch_cuda_libraries() {
  local folder=$TOOLS/cuda-cross
  say "Installing from PyPI, for $1: ${*:2}"
  rm -rf "$folder"
  quietly /usr/bin/python3 -m pip install --no-deps --no-compile --only-binary :all: --target "$folder/wheels" \
    --platform "manylinux2014_$1" --platform "manylinux_2_27_$1" "${@:2}"
  mv "$folder"/wheels/nvidia/*/lib/{libcudart_static.a,libcublasLt.so.12} "$folder"
  rm -r "$folder/wheels"
}

install_cross() {
  local libraries=$TOOLS/debian/sysroot/usr/lib/${GNU_MACHINE[$CROSS_ARCH]}-linux-gnu
  # shellcheck disable=SC2086
  once sysroot unpack_root sysroot "$CROSS_ARCH" $LIBRARIES
  # The package's script would make this link.
  ln -sfn openblas-pthread/libopenblas.so.0 "$libraries/libopenblas.so.0"
  # Installing it would register it for the whole machine.
  once qemu unpack_root qemu "$HOST_ARCH" qemu-user-static
  once cuda-cross fetch_cuda_libraries "${GNU_MACHINE[$CROSS_ARCH]}" \
    nvidia-cuda-runtime-cu12==12.9.79 nvidia-cublas-cu12==12.9.2.10
}

install_deploy() {
  install_helm
  [[ ! -x $TOOLS/bin/kubectl ]] || return 0
  once kubectl conda_create kubectl kubernetes-client="$KUBERNETES_VERSION"
  link_tools conda/kubectl/bin kubectl
}

install_sbom() {
  once syft conda_create syft syft=1.44.0
  link_tools conda/syft/bin syft
}

install_cluster() {
  once kubernetes conda_create kubernetes kubernetes-{server,node,client}="$KUBERNETES_VERSION" \
    etcd=3.4.16 coredns=1.8.4
  link_tools conda/kubernetes/bin kube-{apiserver,controller-manager,scheduler} kubelet kubectl \
    etcd etcdctl coredns
  install_helm
  once runtime apt_unpack runtime containerd runc containernetworking-plugins busybox-static
  link_tools debian/runtime/usr/bin containerd containerd-shim-runc-v2 ctr
  link_tools debian/runtime/usr/sbin runc
}

install_test() {
  install_cluster
  once python conda_create_with "$GRAFANA_SDK" python python="$PYTHON_VERSION" "${PYTEST[@]}" pyyaml=6.0.3 \
    requests=2.34.2
  link_tools conda/python/bin python pytest
  once prometheus apt_unpack prometheus prometheus
  link_tools debian/prometheus/usr/bin prometheus promtool
  once registry apt_unpack registry docker-registry
  link_tools debian/registry/usr/bin docker-registry
}

# The generic build is for CPUs and uses OpenBLAS, which spares the download of MKL.
install_torch() {
  once torch conda_create torch python="$PYTHON_VERSION" 'pytorch=2.13.0=cpu_generic*' "${PYTEST[@]}"
}

install_lint() {
  install_helm
  install_torch
  once mypy conda_create_with "$GRAFANA_SDK" mypy python="$PYTHON_VERSION" mypy=1.20.0 \
    types-pyyaml=6.0.12.20260815 types-requests=2.32.4.20260107
  link_tools conda/mypy/bin mypy
  once ruff conda_create ruff ruff=0.16.9
  link_tools conda/ruff/bin ruff
  once actionlint conda_create actionlint actionlint=1.7.12
  link_tools conda/actionlint/bin actionlint
  # From version 22 on it skips system headers, which makes it three times as fast as Debian's.
  once clang-tidy conda_create clang-tidy clang-tools=22.1.0 clang-22=22.1.5
  link_tools conda/clang-tidy/bin clang-tidy
}

build_mpi_operator() {
  local module
  module=$(go_module "$MPI_OPERATOR_MODULE@$1")
  install -m 644 "$module/manifests/base/kubeflow.org_mpijobs.yaml" "$TOOLS/share/mpijob-crd.yaml"
  [[ $2 == crd-only ]] || go_install "$MPI_OPERATOR_MODULE/cmd/mpi-operator@$1"
}

install_mpi_operator() {
  local wanted=crd-and-program
  if [[ -n ${MPI_OPERATOR_BIN:-} ]]; then
    [[ -x $MPI_OPERATOR_BIN ]] || die "MPI_OPERATOR_BIN is not a program: $MPI_OPERATOR_BIN"
    [[ -f $TOOLS/share/mpijob-crd.yaml ]] && return
    wanted=crd-only
  fi
  # In the background, because `set -e` does not hold on the left of `||`.
  once mpi-operator build_mpi_operator "$MPI_OPERATOR_VERSION" "$wanted" &
  wait $! || say "The MPI Operator could not be installed. Multi-node tests will use Indexed Jobs."
}

build_kueue() {
  local components share=$TOOLS/share/kueue
  components=$(go_module "$KUEUE_MODULE@$1")/config/components
  rm -rf "$share"
  install -D -m 644 -t "$share/crds" "$components"/crd/bases/*.yaml
  install -m 644 "$components/webhook/manifests.yaml" "$share/webhooks.yaml"
  install -m 644 "$components/manager/controller_manager_config.yaml" "$share/config.yaml"
  go_install "$KUEUE_MODULE/cmd/kueue@$1"
}

# It calls NVML through cgo.
build_device_plugin() { CGO_ENABLED=1 CGO_CFLAGS=-O0 go_install "$DEVICE_PLUGIN_MODULE/cmd/nvidia-device-plugin@$1"; }

main() {
  local part packages=() apt_only=no
  # --packages stops after apt, so that callers can then install parts side by side.
  if [[ ${1:-} == --packages ]]; then
    apt_only=yes
    shift
  fi
  (($#)) || set -- build cuda cluster images mpi-operator test torch lint
  for part; do
    [[ -v DEBIAN_PACKAGES[$part] ]] || die "unknown part '$part'; choose from ${!DEBIAN_PACKAGES[*]}"
    mapfile -t -O "${#packages[@]}" packages < <(xargs -n 1 <<<"${DEBIAN_PACKAGES[$part]}")
  done
  mkdir -p "$TOOLS"/{bin,share,stamps}
  apt_install "${packages[@]}"
  [[ $apt_only == no ]] || return 0
  for part; do
    case $part in
      build) gather_headers "$ROOT/.gpu-headers" ;;
      cuda) install_cuda ;;
      cluster) install_cluster ;;
      mpi-operator) install_mpi_operator ;;
      kueue) once kueue build_kueue "$KUEUE_VERSION" ;;
      test) install_test ;;
      torch) install_torch ;;
      lint) install_lint ;;
      packages) install_helm ;;
      cross) install_cross ;;
      deploy) install_deploy ;;
      device-plugin) once device-plugin build_device_plugin "$DEVICE_PLUGIN_VERSION" ;;
      sbom) install_sbom ;;
    esac
  done
}

main "$@"
