# NCCL and HPL on 1, 2, 4 and so on nodes a job, then on two halves, then on all: NCCL within each rack, and
# HPL over the whole fleet.
apiVersion: gpuburnin.io/v1alpha1
kind: BurnInCampaign
metadata:
  name: ladder
spec:
  nodes:
    selector:
      matchExpressions:
        - {key: nvidia.com/gpu.product, operator: Exists}
  tests:
    - name: nccl
      nccl: {}
      iterations: 3
      groups:
        pattern: Ladder
        # Your cluster's label for racks.
        topology: {key: example.com/rack, policy: Within}
    - name: hpl
      hpl: {}
      iterations: 2
      groups: {pattern: Ladder}
      # In place of the kind's own, which allows 8%.
      limits:
        - {measurement: gflopsPerNode, worseThanPeers: 10%}
  # For RDMA between the nodes, with your cluster's name for the resource:
  # pod:
  #   rdma: {resource: rdma/ib}
