# A campaign whose failures can be retested while Self Node Remediation still fences the node.
apiVersion: gpuburnin.io/v1alpha1
kind: BurnInCampaign
metadata:
  name: remediated
spec:
  nodes:
    selector:
      matchLabels: {remediation: burn-in}
  profile: quick
  pod:
    tolerations:
      - {key: remediation.medik8s.io/self-node-remediation, operator: Exists, effect: NoSchedule}
