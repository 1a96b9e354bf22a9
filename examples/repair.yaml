# Rehearses a repair: a drill quarantines one node, and a retest brings it back. Put in a node of yours.
#   kubectl apply -f examples/repair.yaml
#   kubectl wait burnincampaign/rehearsal --for=condition=Complete --timeout=10m
#   burnin retest gpu-17
apiVersion: gpuburnin.io/v1alpha1
kind: BurnInCampaign
metadata:
  name: rehearsal
spec:
  nodes:
    names: [gpu-17]
  drill: {node: gpu-17}
  ttlAfterFinished: 24h
  tests:
    - name: sdc
      sdc: {duration: 1m}
