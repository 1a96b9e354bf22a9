# An image with no C library and no loader at all, to show that the copied worker brings its own.
ARG BASE=debian:12-slim
FROM ${BASE} AS packages
RUN apt-get update \
 && apt-get install -y --no-install-recommends busybox-static \
 && mkdir -p /image/bin /image/tmp \
 && chmod 1777 /image/tmp \
 && cp /bin/busybox /image/bin \
 && for name in sh ls sleep; do ln -s busybox "/image/bin/$name"; done

FROM scratch
COPY --from=packages /image/ /
ENV PATH=/bin
CMD ["/bin/sh"]
