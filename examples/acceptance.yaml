# Accepts a new hall: some hours of tests on each node, which no other work reaches until it has passed.
# `burnin plan` shows what the profile holds, and how long it takes under the caps.
apiVersion: gpuburnin.io/v1alpha1
kind: BurnInCampaign
metadata:
  name: acceptance
spec:
  nodes:
    selector:
      matchLabels: {example.com/hall: b}
    holdUntilPassed: true
  profile: acceptance
  concurrency:
    # Each rack has power for four nodes at full load. Use your cluster's label for racks.
    perDomain:
      - {topologyKey: example.com/rack, maxNodes: 4}
