# NVIDIA's HPL on every GPU node, alone and then in pairs, a quarter of the fleet at a time.
apiVersion: gpuburnin.io/v1alpha1
kind: BurnInCampaign
metadata:
  name: gpu-hpl
spec:
  nodes:
    selector:
      matchExpressions:
        - {key: nvidia.com/gpu.product, operator: Exists}
  concurrency: {maxNodes: 25%}
  tests:
    - name: hpl
      hpl: {}
      groups: {sizes: [1, 2]}
      pod:
        env:
          # Remove this where the nodes have GPUDirect RDMA, and ask for their RDMA resource.
          - {name: HPL_USE_NVSHMEM, value: "0"}
