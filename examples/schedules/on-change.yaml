# Checks a node once it is idle after a new driver or a swapped GPU.
apiVersion: gpuburnin.io/v1alpha1
kind: BurnInSchedule
metadata:
  name: on-change
spec:
  onChange: [Driver, Devices]
  maxNodes: 25%
  template:
    nodes:
      selector: {}
    profile: quick
