# AKS with InfiniBand. The pool's taint sku=gpu is tolerated, and groups take its RDMA resource.
apiVersion: gpuburnin.io/v1alpha1
kind: BurnInCampaign
metadata:
  name: aks
spec:
  nodes:
    selector:
      matchLabels: {node.kubernetes.io/instance-type: Standard_ND96isr_H100_v5}
  profile: acceptance
