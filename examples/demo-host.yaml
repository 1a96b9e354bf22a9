# The second campaign of `make demo`: stressapptest spoils a byte of its own memory on node3, and has to notice.
apiVersion: gpuburnin.io/v1alpha1
kind: BurnInCampaign
metadata:
  name: demo-host
spec:
  nodes:
    names: [node3]
    resource: none
    include: [Quarantined]
  drill: {node: node3, fault: host-memory}
  tests:
    - name: host
      host: {duration: 5s, memoryPercent: 1}
