# DCGM's diagnostic, then NCCL within each node and between pairs of nodes, over RDMA.
apiVersion: gpuburnin.io/v1alpha1
kind: BurnInCampaign
metadata:
  name: gpu-nccl
spec:
  nodes:
    selector:
      matchExpressions:
        - {key: nvidia.com/gpu.product, operator: Exists}
  tests:
    - name: dcgm
      dcgm: {level: 2}
    - name: nccl
      nccl: {}
      groups: {sizes: [1, 2]}
      pod:
        # Your cluster's name for the resource.
        rdma: {resource: rdma/ib, count: 1}
        sharedMemory: 8Gi
