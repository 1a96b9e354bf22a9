# Packages and generated files. See docs/packages.md.

.PHONY: install deb chart generate

PREFIX ?= /usr/local
PACKAGES ?= build/packages
# `WITH=build` leaves out the CUDA back end, unless the build folder already has it.
WITH ?= build-cuda

install: $(WITH)
	cmake --install build --strip --prefix "$(PREFIX)"

deb: $(WITH)
	@hack/setup.sh packages
	cpack --config build/CPackConfig.cmake -B $(PACKAGES)
	rm -rf $(PACKAGES)/_CPack_Packages

chart:
	@hack/setup.sh packages
	.tools/bin/helm package charts/gpu-burnin --destination $(PACKAGES)

generate:
	@hack/setup.sh test
	.tools/bin/python hack/constants.py
	$(MAKE) build
	.tools/bin/python hack/schedule_crd.py
	.tools/bin/python hack/references.py
	.tools/bin/python hack/dashboards.py
