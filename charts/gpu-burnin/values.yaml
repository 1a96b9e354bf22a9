global:
  # Pulls every image below from this registry instead of its own, under the same repository.
  imageRegistry: ""

# Where `make push` put this project's images: the registry of each image below that names none.
registry: ""

# An empty tag is the chart's appVersion. A digest replaces the tag.
images:
  operator: {registry: "", repository: gpu-burnin/operator, tag: ""}
  worker: {registry: "", repository: gpu-burnin/worker, tag: ""}
  workerCuda: {registry: "", repository: gpu-burnin/worker-cuda, tag: ""}
  hpl: {registry: nvcr.io, repository: nvidia/hpc-benchmarks, tag: "25.04"}
  hplCpu: {registry: "", repository: gpu-burnin/hpl-cpu, tag: ""}
  dcgm: {registry: nvcr.io, repository: nvidia/cloud-native/dcgm, tag: 4.4.2-1-ubuntu22.04}
  tools: {registry: "", repository: gpu-burnin/tools, tag: ""}
  training: {registry: "", repository: gpu-burnin/training, tag: ""}
  trainingCpu: {registry: "", repository: gpu-burnin/training-cpu, tag: ""}

# Both hold for the operator and for every workload. The Secrets are in the release's namespace.
imagePullPolicy: IfNotPresent
imagePullSecrets: []  # such as [{name: ngc}]

# How long a test's pod may be refused, unschedulable or without its image before it is Inconclusive.
startGrace: 2m
# How long a node may offer too few devices before it gets its verdict.
deviceGrace: 2m
# How long a node under load may be NotReady before its run is given up. Neighbours that go down within this
# time of each other excuse each other.
outageGrace: 1m
# The most nodes quarantined at once, by all campaigns: a count, or a share of the GPU nodes that is at least 2.
quarantineBudget: 15%
# Empty makes a class of priority 0 that never preempts other pods.
workloadPriorityClassName: ""
# For a schedule's checks of idle nodes. Empty makes a class of priority -1000.
checkPriorityClassName: ""
# How long a finished campaign is kept, unless it has its own ttlAfterFinished. Empty is for ever.
campaignTTL: ""
# How long the BurnInNode of a node that is gone is kept.
recordTTL: 2160h

# Gives our taints the prefix that cluster-autoscaler leaves out of its templates, where it cannot be told their keys.
autoscalerTaints: false
# Gives the tests a service account with an SCC. It is found out at installation; set it for `helm template`.
openshift: false

# One replica leads, and the others stand by.
replicas: 1
logLevel: info
resources:
  requests: {cpu: 50m, memory: 64Mi}
  limits: {memory: 512Mi}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
podLabels: {}
podAnnotations: {}

metrics:
  port: 9410
  # The most series of gpuburnin_measurement for one node, up to 256.
  measurementsPerNode: 20
  serviceMonitor:
    # Needs the Prometheus Operator's CRDs.
    enabled: false
    interval: 30s
    labels: {}

dashboards:
  # ConfigMaps for Grafana's sidecar, which finds them by these labels.
  enabled: false
  namespace: ""  # the release's
  labels: {grafana_dashboard: "1"}
  annotations: {}  # such as {grafana_folder: GPU burn-in}

alerts:
  # A PrometheusRule. Needs the Prometheus Operator's CRDs.
  enabled: false
  labels: {}
  # Where docs/runbooks is served; each alert's runbook_url is then this and its page.
  runbookUrl: ""
  disabled: []  # such as [BurnInNodeOverdue]

webhook:
  # Is sent verdicts and finished campaigns. With neither this nor secret.urlKey there is no webhook.
  url: ""
  format: json  # or slack
  verdicts: [Passed, Failed, Inconclusive, Untested]
  # A Secret in the release's namespace.
  secret:
    name: ""
    # Its entry with the key that signs each request. Empty sends them unsigned.
    hmacKey: hmac
    # Its entry with the address, for one that is itself a secret, as Slack's are.
    urlKey: ""
  # PEM certificates to trust besides the system's.
  caBundle: ""
  timeout: 10s
  # How long an event is tried before it is dropped.
  giveUpAfter: 72h
