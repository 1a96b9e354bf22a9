# The tools of the host and rdma tests. The context is the repository root.
ARG BASE=debian:12-slim
FROM ${BASE}

RUN apt-get update \
 && apt-get install -y --no-install-recommends fio ibverbs-providers perftest stressapptest \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb
