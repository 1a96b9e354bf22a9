{{- if include "gpu-burnin.webhook.enabled" . }}
{{- $name := printf "%s-webhook" (include "gpu-burnin.name" .) }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "gpu-burnin.labels" . | nindent 4 }}
rules:
  # The outbox. Its names are not known in advance.
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, create, update, delete]}
---
{{ include "gpu-burnin.binding" (dict "root" . "kind" "Role" "name" $name "namespace" .Release.Namespace) }}
{{- with .Values.webhook.caBundle }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-ca
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "gpu-burnin.labels" $ | nindent 4 }}
data:
  ca.crt: {{ quote . }}
{{- end }}
{{- end }}
