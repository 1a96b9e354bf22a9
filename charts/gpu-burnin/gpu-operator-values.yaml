# Values for the chart of NVIDIA's GPU Operator, not for this one. They let its pods return to a node that
# gpu-burnin has tainted. Each list replaces the default: keep any tolerations of your own, and add a gate's own key.
daemonsets:
  tolerations:
    - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
    - {key: gpuburnin.io/pending, operator: Exists, effect: NoSchedule}
    - {key: gpuburnin.io/testing, operator: Exists, effect: NoSchedule}
    - {key: gpuburnin.io/failed, operator: Exists, effect: NoSchedule}
    - {key: status-taint.cluster-autoscaler.kubernetes.io/gpuburnin-pending, operator: Exists, effect: NoSchedule}
    - {key: status-taint.cluster-autoscaler.kubernetes.io/gpuburnin-testing, operator: Exists, effect: NoSchedule}
    - {key: status-taint.cluster-autoscaler.kubernetes.io/gpuburnin-failed, operator: Exists, effect: NoSchedule}
node-feature-discovery:
  worker:
    tolerations:
      - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      - {key: gpuburnin.io/pending, operator: Exists, effect: NoSchedule}
      - {key: gpuburnin.io/testing, operator: Exists, effect: NoSchedule}
      - {key: gpuburnin.io/failed, operator: Exists, effect: NoSchedule}
      - {key: status-taint.cluster-autoscaler.kubernetes.io/gpuburnin-pending, operator: Exists, effect: NoSchedule}
      - {key: status-taint.cluster-autoscaler.kubernetes.io/gpuburnin-testing, operator: Exists, effect: NoSchedule}
      - {key: status-taint.cluster-autoscaler.kubernetes.io/gpuburnin-failed, operator: Exists, effect: NoSchedule}
