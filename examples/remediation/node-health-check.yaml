# Hands a failed node to Medik8s' Node Health Check, whose Self Node Remediation reboots it. See docs/failures.md.
#   kubectl label node gpu-17 gpu-18 remediation=burn-in
#   kubectl apply -f examples/remediation/node-health-check.yaml
apiVersion: remediation.medik8s.io/v1alpha1
kind: NodeHealthCheck
metadata:
  name: burn-in
spec:
  # No other NodeHealthCheck may select these nodes.
  selector:
    matchLabels: {remediation: burn-in}
    matchExpressions:
      - {key: gpuburnin.io/no-remediation, operator: DoesNotExist}
  unhealthyConditions:
    # The wait leaves time for a failure to be taken back, as when most nodes turn out to fail alike.
    - {type: BurnInPassed, status: "False", duration: 30m}
  # The chart's quarantineBudget.
  maxUnhealthy: 15%
  remediationTemplate:
    apiVersion: self-node-remediation.medik8s.io/v1alpha1
    kind: SelfNodeRemediationTemplate
    name: self-node-remediation-automatic-strategy-template
    # Where Self Node Remediation is installed.
    namespace: operators
