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
      # A node should have as many GPUs as like machines. The first of its kind has none to go by, so if all of
      # the selected nodes are alike, say how many:
      #   expectedDevices: 8
    profile: quick
