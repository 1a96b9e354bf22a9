# Built from the repository root by `make images`, after `make build`.
ARG BASE=debian:12-slim
FROM ${BASE}

RUN apt-get update \
 && apt-get install --yes --no-install-recommends \
      libboost-filesystem1.74.0 libfmt9 libprometheus-cpp-core1.0 libspdlog1.10 \
      libssl3 liburiparser1 libyaml-cpp0.7 libcctz2 tzdata libcpprest2.10 zlib1g ca-certificates \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/*.bin /var/cache/apt/archives/*.deb

# OpenSSL then looks authorities up in /etc/ssl/certs, and does not parse them all for each webhook request.
ENV SSL_CERT_FILE=/dev/null

ARG BUILD=build
COPY ${BUILD}/bin/burnin-operator /usr/local/bin/
COPY ${BUILD}/lib/licenses/ /usr/lib/burnin/licenses/
USER 65532:65532
# Fails the build if a library is missing.
RUN burnin-operator --help >/dev/null
ENTRYPOINT ["/usr/local/bin/burnin-operator"]
