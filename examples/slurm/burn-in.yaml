# What burn-in.sbatch runs on each node. Slurm chooses the nodes, so the selector is not used.
apiVersion: gpuburnin.io/v1alpha1
kind: BurnInCampaign
metadata:
  name: burn-in
spec:
  nodes:
    selector: {}
    expectedDevices: 8
  # A test is judged against other nodes only afterwards, and it takes three runs to show that a node is slow.
  tests:
    - {name: health, health: {}}
    - {name: host, host: {duration: 2m}, iterations: 3}
    - {name: rdma, rdma: {}, iterations: 3}
    - {name: sdc, sdc: {duration: 10m}, iterations: 3}
    - {name: hpl, hpl: {}, iterations: 5}
    - {name: nccl, nccl: {}, iterations: 3}
    - {name: health-after, health: {}}
