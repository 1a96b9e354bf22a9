# Wraps the root file system that hack/images/base.sh bootstraps.
ARG BASE=scratch
FROM ${BASE}
ADD root.tar /
ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
CMD ["bash"]
