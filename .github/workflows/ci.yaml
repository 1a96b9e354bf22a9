name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  # The tests need 30 GB, and the images more. These are the runner's toolchains that the build does not use.
  UNUSED: /usr/share/dotnet /usr/share/swift /usr/local/lib/android /usr/local/.ghcup /opt/hostedtoolcache

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Make room
        run: xargs sudo rm -rf <<<"$UNUSED"
      # The local cluster makes namespaces and cgroups, and its overlays cannot lie on the container's own.
      - name: Run .ci/run on Debian 12
        run: |
          sudo chown -R root: .
          docker run --rm --init --privileged --cgroupns host --volume "$PWD:/src" --volume /tmp \
            debian:12 /src/.ci/run

  publish:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 300
    permissions:
      contents: write
      packages: write
    env:
      BUILDER: docker
      ARCHS: amd64 arm64
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        run: |
          source hack/lib/common.sh
          [[ $GITHUB_REF_NAME == "v$(project_version)" ]] || die "the version is $(project_version)"
      - name: Make room, and let arm64 programs run
        run: |
          xargs sudo rm -rf <<<"$UNUSED"
          sudo apt-get update
          sudo apt-get install --yes qemu-user-static
      - name: Make this owner's registry the default of the chart and of burnin
        run: |
          registry=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}
          echo "REGISTRY=$registry" >>"$GITHUB_ENV"
          sed -i "s|^registry: \"\"|registry: $registry|" charts/gpu-burnin/values.yaml
      - name: Push the images
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          make push
      - name: Package burnin, the chart and the bills of materials
        run: hack/on-debian.sh make deb chart sbom
      - name: Publish them
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          .tools/bin/helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          .tools/bin/helm push build/packages/*.tgz "oci://$REGISTRY/charts"
          cp build/pushed.yaml build/packages/images.yaml
          (cd build/packages && sha256sum -- * >../SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file CHANGELOG.md build/packages/* build/SHA256SUMS
