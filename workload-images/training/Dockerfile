# The training test on GPUs. PyTorch's wheels bring CUDA, cuDNN and NCCL. The context is the repository root.
ARG BASE=debian:12-slim
FROM ${BASE}

# Open MPI starts the ranks of a group, and NCCL loads the RDMA libraries where there is a fabric.
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates ibverbs-providers openmpi-bin python3-venv \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb /usr/bin/ssh

# Triton is for compiled models, and none is. The secret is for networks whose proxy has its own authority.
RUN --mount=type=secret,id=pip-cert \
    if [ -s /run/secrets/pip-cert ]; then export PIP_CERT=/run/secrets/pip-cert; fi \
 && python3 -m venv /opt/torch \
 && /opt/torch/bin/pip install --no-cache-dir torch==2.13.0 numpy==2.3.5 \
 && /opt/torch/bin/pip uninstall --yes triton

COPY workload-images/training/burnin_training/ /opt/burnin/burnin_training/
# The last is where some platforms mount the driver without telling the loader.
ENV PATH=/opt/torch/bin:${PATH} \
    PYTHONPATH=/opt/burnin \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64
