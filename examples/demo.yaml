# What `make demo` applies. Its four nodes share one machine and have no GPUs, so the tests are small
# and run on the CPUs.
apiVersion: gpuburnin.io/v1alpha1
kind: BurnInCampaign
metadata:
  name: demo
spec:
  nodes:
    selector:
      matchLabels: {hall: demo}
    resource: none
  drill: {node: node3, fault: bitflip}
  tests:
    - name: health
      health: {}
    - name: host
      host: {duration: 5s, memoryPercent: 1}
    - name: sdc
      sdc: {duration: 5s}
    - name: hpl
      hpl: {problemSize: 2000}
      timeout: 3m
      groups: {sizes: [1, 2]}
