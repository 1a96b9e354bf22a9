# `make demo` shows the product, `make test lint` checks it. Each installs what it needs.

export PATH := $(CURDIR)/.tools/bin:$(PATH):/usr/sbin:/sbin
export REGISTRY BUILDER BASE

# The targets share one build folder and one package manager; ninja does the parallel work.
.NOTPARALLEL:
.PHONY: build build-tests images push demo demo-down format lint \
	test test-unit test-controller test-cluster clean

# ninja's default of two more jobs than cores only costs memory on files this large.
JOBS ?= $(shell nproc)
CONFIGURE := cmake -G Ninja -B build --log-level=WARNING

build:
	@hack/setup.sh build
	$(CONFIGURE) -DBURNIN_TESTS=OFF
	cmake --build build --parallel $(JOBS)

build-tests:
	@hack/setup.sh build
	$(CONFIGURE) -DBURNIN_TESTS=ON
	cmake --build build --parallel $(JOBS)

images: build
	@hack/setup.sh images
	hack/images.sh

push: build
	@hack/setup.sh images push
	hack/images.sh --push

demo:
	@hack/demo.sh

demo-down:
	@hack/cluster.sh down

test: test-unit test-controller test-cluster

test-unit: build-tests
	ctest --test-dir build --parallel $(JOBS) --output-on-failure --no-tests=error

test-controller: build-tests
	@hack/setup.sh test mpi-operator
	hack/private-network.sh .tools/bin/pytest tests/controller -n 2

# The tests install the chart with its default image names.
test-cluster: override REGISTRY :=
test-cluster: build-tests
	@hack/setup.sh test images mpi-operator
	hack/images.sh
	hack/images.sh --tests
	.tools/bin/pytest tests/cluster

format:
	@hack/setup.sh lint
	hack/lint.sh format

lint:
	@hack/setup.sh build lint
	$(CONFIGURE) -DBURNIN_TESTS=ON
	hack/lint.sh

# Image layers belong to root.
clean: demo-down
	rm -rf build .tools 2>/dev/null || sudo rm -rf build .tools
