{{- with include "gpu-burnin.testsAccount" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ . }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "gpu-burnin.labels" $ | nindent 4 }}
automountServiceAccountToken: false
---
# No lesser SCC allows root together with IPC_LOCK and a seccomp profile.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ . }}-scc
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "gpu-burnin.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:openshift:scc:privileged"}
subjects:
  - {kind: ServiceAccount, name: {{ . }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
