# Images, packages and generated files. See docs/install.md.

.PHONY: programs images push deploy install deb chart sbom generate

PREFIX ?= /usr/local
PACKAGES ?= build/packages
# `WITH=build` leaves out the CUDA back end, unless the build folder already has it.
WITH ?= build-cuda

CHOSEN_ARCHS := $(or $(ARCHS),$(HOST_ARCH))
FOR_HOST := $(filter $(HOST_ARCH),$(CHOSEN_ARCHS))
FOR_CROSS := $(filter $(CROSS_ARCH),$(CHOSEN_ARCHS))
CHECK_ARCHS = $(if $(filter-out amd64 arm64,$(ARCHS)),$(error ARCHS may hold amd64 and arm64))
CHECK_REGISTRY = $(if $(REGISTRY),,$(error Say where the images go: make $@ REGISTRY=registry.example.com/team))

# All that the images take from Debian 12. This machine's programs are always built, for `burnin`.
programs: $(WITH) $(if $(FOR_CROSS),build-cross)
	@hack/setup.sh push $(if $(FOR_HOST),torch) $(if $(IN_TOOLCHAIN),,images)

images:
	$(CHECK_ARCHS)
	@hack/on-debian.sh make --no-print-directory programs WITH="$(WITH)"
	$(foreach arch,$(CHOSEN_ARCHS),hack/images.sh --arch $(arch) &&) true

push:
	$(CHECK_ARCHS)$(CHECK_REGISTRY)
	@hack/on-debian.sh make --no-print-directory programs WITH="$(WITH)" ARCHS="$(or $(ARCHS),amd64 arm64)"
	hack/push.sh

# The cluster is asked first, so that one out of reach shows before the long part.
deploy:
	$(CHECK_ARCHS)$(CHECK_REGISTRY)
	@hack/on-debian.sh hack/setup.sh deploy
	@archs=$${ARCHS:-$$(hack/deploy.sh --architectures)} && $(MAKE) --no-print-directory push ARCHS="$$archs"
	hack/deploy.sh

install: $(WITH)
	cmake --install build --strip --prefix "$(PREFIX)"

deb: $(if $(FOR_HOST),$(WITH)) $(if $(FOR_CROSS),build-cross)
	$(CHECK_ARCHS)
	@hack/setup.sh packages
	$(if $(FOR_HOST),cpack --config build/CPackConfig.cmake -B $(PACKAGES))
	$(if $(FOR_CROSS),cpack --config build/$(CROSS_ARCH)/CPackConfig.cmake -B $(PACKAGES))
	rm -rf $(PACKAGES)/_CPack_Packages

chart:
	@hack/setup.sh packages
	.tools/bin/helm package charts/gpu-burnin --destination $(PACKAGES)

sbom:
	@hack/setup.sh sbom
	ARCHS="$(CHOSEN_ARCHS)" hack/sbom.sh $(PACKAGES)

generate:
	@hack/setup.sh test
	.tools/bin/python hack/constants.py
	$(MAKE) build
	.tools/bin/python hack/schedule_crd.py
	.tools/bin/python hack/references.py
	.tools/bin/python hack/dashboards.py
