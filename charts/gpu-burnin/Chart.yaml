apiVersion: v2
name: gpu-burnin
description: Burns in GPU nodes with HPL and silent-data-corruption tests, and taints the bad ones
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.31.0-0"
keywords: [gpu, burn-in, hpl, sdc]
