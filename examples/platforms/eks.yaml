# EKS with EFA. Groups take every EFA device. Set the Helm value images.hpl to an image with AWS's libfabric and
# aws-ofi-nccl first; `burnin doctor` asks for it.
apiVersion: gpuburnin.io/v1alpha1
kind: BurnInCampaign
metadata:
  name: eks
spec:
  nodes:
    selector:
      matchLabels: {node.kubernetes.io/instance-type: p5.48xlarge}
  profile: acceptance
