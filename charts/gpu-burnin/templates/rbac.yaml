{{- $name := include "gpu-burnin.name" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "gpu-burnin.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- include "gpu-burnin.labels" . | nindent 4 }}
rules:
  - {apiGroups: [gpuburnin.io], resources: [burnincampaigns], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [gpuburnin.io], resources: [burninresults], verbs: [list, watch, create]}
  - {apiGroups: [gpuburnin.io], resources: [burninnodes], verbs: [get, list, watch, create, update, delete]}
  - {apiGroups: [gpuburnin.io], resources: [burninschedules], verbs: [list, watch]}
  - {apiGroups: [gpuburnin.io], resources: [burnincampaigns/status, burninschedules/status], verbs: [patch]}
  - {apiGroups: [gpuburnin.io], resources: [burninresults/status], verbs: [get, patch]}
  - {apiGroups: [""], resources: [nodes], verbs: [get, list, watch, patch]}
  - {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
  # To see whether a node's GPUs are in use.
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  # To count GPUs that come by DRA, and to see whose claims use them.
  - {apiGroups: [resource.k8s.io], resources: [resourceslices, resourceclaims], verbs: [list, watch]}
  # To see whether our taints keep a node's driver or device plugin away.
  - {apiGroups: [apps], resources: [daemonsets], verbs: [list, watch]}
---
{{ include "gpu-burnin.binding" (dict "root" . "kind" "ClusterRole" "name" $name) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "gpu-burnin.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [get, create, delete]}
  # A termination message is too small for every device's figures.
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  # An Indexed Job needs an SSH key and a headless Service.
  - {apiGroups: [""], resources: [secrets], verbs: [create, delete]}
  - {apiGroups: [""], resources: [services], verbs: [list, watch, create, delete]}
  # Pods claim GPUs that come by DRA, and NVLink between nodes.
  - {apiGroups: [resource.k8s.io], resources: [resourceclaimtemplates], verbs: [create]}
  - {apiGroups: [resource.nvidia.com], resources: [computedomains], verbs: [list, watch, create, delete]}
  # The ledger of the quarantine budget.
  - {apiGroups: [""], resources: [configmaps], verbs: [list, watch, create]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [burnin-quarantines], verbs: [update]}
  - {apiGroups: [batch], resources: [jobs], verbs: [list, watch, create, delete]}
  - {apiGroups: [kubeflow.org], resources: [mpijobs], verbs: [list, watch, create, delete]}
  # The uninstall hook stops the operator.
  - {apiGroups: [apps], resources: [deployments/scale], resourceNames: [{{ $name }}], verbs: [patch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [burnin-operator], verbs: [get, update, patch]}
---
{{ include "gpu-burnin.binding" (dict "root" . "kind" "Role" "name" $name "namespace" .Release.Namespace) }}
---
# Events about nodes and other cluster-scoped objects have to be in the namespace "default".
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-events
  namespace: default
  labels: {{- include "gpu-burnin.labels" . | nindent 4 }}
rules:
  - {apiGroups: [events.k8s.io], resources: [events], verbs: [create]}
---
{{ include "gpu-burnin.binding" (dict "root" . "kind" "Role" "name" (printf "%s-events" $name) "namespace" "default") }}
