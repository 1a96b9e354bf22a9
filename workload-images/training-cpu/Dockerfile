# The training test on CPUs. The base is the image hpl-cpu, for its Open MPI. The context is the repository
# root, where hack/images.sh has packed the PyTorch of the tests.
ARG BASE=gpu-burnin/hpl-cpu
FROM ${BASE}

ADD build/torch.tar /opt/torch/
COPY workload-images/training/burnin_training/ /opt/burnin/burnin_training/
ENV PATH=/opt/torch/bin:${PATH} \
    PYTHONPATH=/opt/burnin
