# OpenShift. The chart gives the tests a service account with an SCC.
apiVersion: gpuburnin.io/v1alpha1
kind: BurnInCampaign
metadata:
  name: openshift
spec:
  nodes:
    selector:
      matchLabels: {nvidia.com/gpu.present: "true"}
  profile: acceptance
