# The health of every GPU node, and then half an hour's search for silent data corruption. All nodes get the
# same seed, so like nodes also check each other.
apiVersion: gpuburnin.io/v1alpha1
kind: BurnInCampaign
metadata:
  name: gpu-sdc
spec:
  nodes:
    selector:
      matchExpressions:
        - {key: nvidia.com/gpu.product, operator: Exists}
  tests:
    - name: health
      health: {}
    - name: sdc
      sdc: {duration: 30m}
  # Where the default runtime does not bring in GPUs:
  # pod: {runtimeClassName: nvidia}
