global:
  # Pulls every image below from this registry instead of its own, under the same repository.
  imageRegistry: ""

# Where `make push` put this project's images: the registry of each image below that names none.
registry: ""

# An empty tag is the chart's appVersion. A digest replaces the tag.
images:
  # The operator.
  operator: {registry: "", repository: gpu-burnin/operator, tag: ""}
  # For health, and for sdc on CPUs. Every test's pod copies the worker from it.
  worker: {registry: "", repository: gpu-burnin/worker, tag: ""}
  # For sdc on GPUs.
  workerCuda: {registry: "", repository: gpu-burnin/worker-cuda, tag: ""}
  # For hpl and nccl on GPUs.
  hpl: {registry: nvcr.io, repository: nvidia/hpc-benchmarks, tag: "25.04"}
  # For hpl on CPUs.
  hplCpu: {registry: "", repository: gpu-burnin/hpl-cpu, tag: ""}
  # For dcgm.
  dcgm: {registry: nvcr.io, repository: nvidia/cloud-native/dcgm, tag: 4.4.2-1-ubuntu22.04}
  # For host and rdma.
  tools: {registry: "", repository: gpu-burnin/tools, tag: ""}
  # For training on GPUs.
  training: {registry: "", repository: gpu-burnin/training, tag: ""}
  # For training on CPUs.
  trainingCpu: {registry: "", repository: gpu-burnin/training-cpu, tag: ""}

# For the operator and for every test.
imagePullPolicy: IfNotPresent
# For the same, such as [{name: ngc}]. The Secrets are in the release's namespace.
imagePullSecrets: []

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
# debug, info, warn or error.
logLevel: info
# Of the operator's container.
resources:
  # What it asks for.
  requests: {cpu: 50m, memory: 64Mi}
  # The most that it may use.
  limits: {memory: 512Mi}
# Of the operator's pod.
nodeSelector: {}
# Of the operator's pod.
tolerations: []
# Of the operator's pod.
affinity: {}
# Of the operator's pod.
priorityClassName: ""
# Of the operator's pod.
podLabels: {}
# Of the operator's pod.
podAnnotations: {}

metrics:
  # For /metrics and the probes.
  port: 9410
  # The most series of gpuburnin_measurement for one node, up to 256.
  measurementsPerNode: 20
  # Who may reach that port, as the peers of a NetworkPolicy. Empty makes no policy.
  allowFrom: []
  serviceMonitor:
    # Needs the Prometheus Operator's CRDs.
    enabled: false
    # Between scrapes. The alerts need a minute or less.
    interval: 30s
    # Those by which your Prometheus selects its monitors.
    labels: {}

dashboards:
  # ConfigMaps for Grafana's sidecar.
  enabled: false
  # Where the sidecar looks. Empty is the release's.
  namespace: ""
  # Those by which the sidecar finds them.
  labels: {grafana_dashboard: "1"}
  # Such as {grafana_folder: GPU burn-in}.
  annotations: {}

alerts:
  # A PrometheusRule. Needs the Prometheus Operator's CRDs.
  enabled: false
  # Those by which your Prometheus selects its rules.
  labels: {}
  # Where docs/runbooks is served; each alert's runbook_url is then this and its page.
  runbookUrl: ""
  # Alerts to leave out, such as [BurnInNodeOverdue].
  disabled: []

webhook:
  # Is sent verdicts and finished campaigns. With neither this nor secret.urlKey there is no webhook.
  url: ""
  # json or slack.
  format: json
  # Which verdicts to send. An empty list leaves only finished campaigns.
  verdicts: [Passed, Failed, Inconclusive, Untested]
  secret:
    # A Secret in the release's namespace. A new key in it takes effect by itself, and a new address after a restart.
    name: ""
    # Its entry with the key that signs each request. Empty sends them unsigned.
    hmacKey: hmac
    # Its entry with the address, for one that is itself a secret, as Slack's are.
    urlKey: ""
  # PEM certificates to trust besides the system's.
  caBundle: ""
  # An HTTP proxy to send through, such as http://proxy.example.com:3128.
  proxy: ""
  # For one request.
  timeout: 10s
  # How long an event is tried before it is dropped.
  giveUpAfter: 72h
