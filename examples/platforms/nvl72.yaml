# GB200 NVL72. Each group within a clique gets a ComputeDomain, and the network is tested across cliques.
apiVersion: gpuburnin.io/v1alpha1
kind: BurnInCampaign
metadata:
  name: nvl72
spec:
  nodes:
    selector:
      matchLabels: {nvidia.com/gpu.product: NVIDIA-GB200}
  profile: acceptance
