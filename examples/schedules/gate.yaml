# Tests each GPU node that joins with the taint gpuburnin.io/pending, and lifts the taint on a pass.
# Give new nodes the taint with the kubelet's --register-with-taints=gpuburnin.io/pending:NoSchedule.
apiVersion: gpuburnin.io/v1alpha1
kind: BurnInSchedule
metadata:
  name: gate
spec:
  gate:
    batchWindow: 1m
  template:
    nodes:
      selector: {}
      # The default is the count of like nodes, which the first of its kind lacks.
      expectedDevices: 8
    profile: quick
