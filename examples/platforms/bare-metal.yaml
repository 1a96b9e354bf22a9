# Bare metal with InfiniBand or RoCE. Groups take whatever RDMA resources the Network Operator offers.
apiVersion: gpuburnin.io/v1alpha1
kind: BurnInCampaign
metadata:
  name: bare-metal
spec:
  nodes:
    selector:
      matchLabels: {nvidia.com/gpu.product: NVIDIA-H100-80GB-HBM3}
  profile: acceptance
