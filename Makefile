# `make demo` shows the product, `make test lint` checks it. Each installs what it needs.

export PATH := $(CURDIR)/.tools/bin:$(PATH):/usr/sbin:/sbin
export REGISTRY BUILDER BASE ARCHS IMAGES TOOLCHAIN

# The targets share one build folder and one package manager; ninja does the parallel work.
.NOTPARALLEL:
.PHONY: build build-cuda build-cross build-tests demo demo-down format lint \
	test test-unit test-cli test-training test-controller test-cluster test-vm test-slurm test-platforms test-arm \
	test-device-plugin bench bench-scale bench-faults asan tsan fuzz gpu-headers gpu-check clean

# ninja's default of two more jobs than cores only costs memory on files this large.
JOBS ?= $(shell nproc)
PROGRAMS := all
CONFIGURE := cmake -G Ninja -B build --log-level=WARNING
WITH_CUDA := -DBURNIN_CUDA=$(CURDIR)/.tools/conda/cuda
HOST_ARCH := $(if $(filter aarch64,$(shell uname -m)),arm64,amd64)
CROSS_ARCH := $(filter-out $(HOST_ARCH),amd64 arm64)

build:
	@hack/setup.sh build
	$(CONFIGURE) -DBURNIN_TESTS=OFF -DBURNIN_BENCH=OFF
	cmake --build build --parallel $(JOBS) --target $(PROGRAMS)

build-cuda:
	@hack/setup.sh build cuda
	$(CONFIGURE) -DBURNIN_TESTS=OFF -DBURNIN_BENCH=OFF $(WITH_CUDA)
	cmake --build build --parallel $(JOBS) --target all burnin-cuda-files

build-cross:
	@hack/setup.sh build cuda cross
	cmake -G Ninja -B build/$(CROSS_ARCH) --log-level=WARNING --toolchain $(CURDIR)/cmake/cross.cmake \
		-DBURNIN_TESTS=OFF -DBURNIN_BENCH=OFF $(WITH_CUDA) -DBURNIN_CUDA_CROSS=$(CURDIR)/.tools/cuda-cross
	cmake --build build/$(CROSS_ARCH) --parallel $(JOBS) --target all burnin-cuda-files

build-tests:
	@hack/setup.sh build cuda
	$(CONFIGURE) -DBURNIN_TESTS=ON -DBURNIN_BENCH=ON $(WITH_CUDA)
	cmake --build build --parallel $(JOBS) --target all burnin-cuda-files

demo:
	@hack/demo.sh

demo-down:
	@hack/cluster.sh down

test: test-unit test-cli test-training test-controller test-cluster

test-unit: build-tests
	ctest --test-dir build --parallel $(JOBS) --output-on-failure --no-tests=error

test-cli: build-tests
	@hack/setup.sh test
	.tools/bin/pytest tests/cli -n 2

test-training: build-tests
	@hack/setup.sh torch
	.tools/conda/torch/bin/pytest tests/training -n 2

test-controller: build-tests
	@hack/setup.sh test mpi-operator
	hack/private-network.sh .tools/bin/pytest tests/controller -n 2 --spare-permissions

# The tests install the chart with its default image names. The image for training on GPUs is too large.
test-cluster: override REGISTRY :=
test-cluster: build-tests
	@hack/setup.sh test images torch mpi-operator push
	hack/images.sh operator worker-cuda training-cpu tools
	hack/images.sh --tests
	.tools/bin/pytest tests/cluster

# Real verbs and sysfs, in a virtual machine.
test-vm: build-tests
	@hack/setup.sh test vm
	.tools/bin/pytest tests/vm

test-slurm: build-tests
	@hack/setup.sh test slurm
	hack/private-network.sh .tools/bin/pytest tests/slurm

# The real Kueue, which takes minutes to compile.
test-platforms: build-tests
	@hack/setup.sh test mpi-operator kueue
	hack/private-network.sh .tools/bin/pytest tests/platforms

# NVIDIA's device plugin, which takes minutes to compile.
test-device-plugin: override REGISTRY :=
test-device-plugin: build-tests
	@hack/setup.sh test images device-plugin
	hack/images.sh operator worker
	.tools/bin/pytest tests/device_plugin

# The other architecture's programs, package and images, under QEMU.
test-arm: build-tests build-cross
	@hack/setup.sh test images push
	.tools/bin/pytest tests/arm

# The fleets come last, since a missed target there ends it.
bench:
	@hack/setup.sh build torch
	$(CONFIGURE) -DBURNIN_BENCH=ON
	cmake --build build --parallel $(JOBS) --target burnin-bench burnin-fleets burnin-worker
	build/bin/burnin-bench load --backend cpu
	build/bin/burnin-bench detection --backend cpu --small
	PYTHONPATH=workload-images/training .tools/conda/torch/bin/python -m bench.training overhead detection stopping
	$(MAKE) bench-scale bench-faults
	build/bin/burnin-fleets

bench-scale: build
	@hack/setup.sh test scale
	PYTHONPATH=tests hack/private-network.sh .tools/bin/python -m scale

bench-faults: build
	@hack/setup.sh test
	hack/private-network.sh .tools/bin/pytest tests/controller/test_faults.py -m 'exhaustive or not exhaustive' -n 2

asan tsan fuzz:
	@hack/setup.sh build test mpi-operator sanitizers
	hack/sanitize.sh $@

gpu-headers:
	@hack/setup.sh build

gpu-check:
	@hack/gpu-check.sh

format:
	@hack/setup.sh lint
	hack/lint.sh format

lint:
	@hack/setup.sh build cuda lint
	$(CONFIGURE) -DBURNIN_TESTS=ON -DBURNIN_BENCH=ON $(WITH_CUDA)
	hack/lint.sh

# Image layers belong to root.
clean: demo-down
	rm -rf build .tools 2>/dev/null || sudo rm -rf build .tools

-include hack/release.mk
