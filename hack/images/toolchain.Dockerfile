# The compilers and libraries, for machines that are not Debian 12. The context is hack/.
ARG BASE=debian:12-slim
FROM ${BASE}

# The images are built outside, by the engine that runs this one.
ENV IN_TOOLCHAIN=yes
COPY setup.sh /setup/hack/
COPY lib/ /setup/hack/lib/
RUN /setup/hack/setup.sh --packages build cuda cross deploy packages push sbom torch \
 && apt-get install --yes --no-install-recommends make \
 && rm -rf /setup /var/cache/apt/archives/*.deb
