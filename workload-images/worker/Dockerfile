# The context is the repository root, after a build into build/.
ARG BASE=debian:12-slim
FROM ${BASE}

RUN apt-get update \
 && apt-get install -y --no-install-recommends dropbear-bin libopenblas0-pthread libstdc++6 patchelf \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb

ARG BUILD=build
COPY workload-images/worker/make-bundle.sh ${BUILD}/bin/burnin-worker /tmp/bundle/
COPY ${BUILD}/lib/libburnin-sdc-cpu.so /usr/lib/burnin/
COPY ${BUILD}/lib/licenses/ /usr/lib/burnin/licenses/
RUN sh /tmp/bundle/make-bundle.sh /tmp/bundle/burnin-worker /usr/lib/burnin/licenses \
 && rm -r /tmp/bundle \
 && /burnin/bin/burnin-worker --version

ENV PATH=/burnin/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
USER 65532:65532
ENTRYPOINT ["/burnin/bin/burnin-worker"]
