# Netlib HPL on CPUs, behind the interface of NVIDIA's hpc-benchmarks image.
ARG BASE=debian:12-slim
FROM ${BASE} AS runtime

# Open MPI's package brings an SSH client. It goes, since the worker must do with its own.
RUN apt-get update \
 && apt-get install -y --no-install-recommends libopenblas0-serial numactl openmpi-bin \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb /usr/bin/ssh

FROM runtime AS build
COPY workload-images/hpl-cpu/build-xhpl.sh workload-images/hpl-cpu/xhpl.c /build/
RUN cd /build && sh build-xhpl.sh /workspace

FROM runtime
# Waiting ranks give way, as pods may share cores. Containers forbid copying between processes.
ENV OMPI_MCA_mpi_yield_when_idle=1 \
    OMPI_MCA_pml=ob1 \
    OMPI_MCA_btl=self,vader,tcp \
    OMPI_MCA_btl_vader_single_copy_mechanism=none

COPY --from=build /workspace/ /workspace/
COPY workload-images/hpl-cpu/hpl.sh /workspace/hpl.sh
WORKDIR /workspace
