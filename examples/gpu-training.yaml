# Real training on every GPU node: each GPU alone, and then each node and each pair of nodes together.
# GPUs, like nodes and like pairs must agree bit for bit, and no GPU may be 8% slower than its peers.
apiVersion: gpuburnin.io/v1alpha1
kind: BurnInCampaign
metadata:
  name: gpu-training
spec:
  nodes:
    selector:
      matchExpressions:
        - {key: nvidia.com/gpu.product, operator: Exists}
  tests:
    - name: alone
      training:
        model: Llama
        size: Fill
        duration: 20m
        # After `burnin reference save healthy --campaign gpu-training`:
        # reference: healthy
    - name: together
      training: {mode: Distributed, steps: 1000}
      groups: {sizes: [1, 2]}
      # Between nodes, NCCL uses TCP unless the pods have RDMA:
      # pod: {rdma: {resource: rdma/ib}}
