# The context is the repository root, after `make build-cuda`. The base is the worker image.
ARG BASE=gpu-burnin/worker
FROM ${BASE}

ARG BUILD=build
# cuBLASLt has a layer of its own, which stays the same from one build of ours to the next.
COPY ${BUILD}/cuda/ /usr/lib/burnin/
COPY ${BUILD}/lib/libburnin-sdc-cuda.so /usr/lib/burnin/

# The other folder is where some platforms mount the driver without telling the loader.
ENV LD_LIBRARY_PATH=/usr/lib/burnin:/usr/local/nvidia/lib64 \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility
