# gpu-burn (github.com/wilicc/gpu-burn) for ten minutes on every GPU node, as a custom test.
apiVersion: gpuburnin.io/v1alpha1
kind: BurnInCampaign
metadata:
  name: gpu-burn
spec:
  nodes:
    selector:
      matchExpressions:
        - {key: nvidia.com/gpu.product, operator: Exists}
  tests:
    - name: gpu-burn
      timeout: 20m
      custom:
        # Build it with that project's Dockerfile, and push it to your registry.
        image: gpu-burn:latest
        command: [./gpu_burn, "600"]
        pass:
          - 'GPU \d+: OK'
          # It prints OK even if it compared nothing, so every GPU must show some work.
          - 'proc''d: ([1-9]\d* \(\d+ Gflop/s\)[ -]+)+errors:'
        # It exits with 0 all the same.
        fail: ['GPU (?P<device>\d+): FAULTY']
        crash: ['DIED!', 'No clients are alive']
        measurements:
          - {name: gflopsPerDevice, pattern: '\(([1-9]\d*) Gflop/s\)', take: Mean}
