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
      # Sized from the GPUs' memory and pinned to each node's topology. See docs/tests/hpl.md.
      hpl: {}
      groups: {sizes: [1, 2]}
      # For RDMA between the nodes, with your cluster's name for the resource:
      # pod:
      #   rdma: {resource: rdma/ib}
