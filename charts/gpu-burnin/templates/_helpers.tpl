{{- define "gpu-burnin.name" -}}
{{- if contains "gpu-burnin" .Release.Name }}{{ .Release.Name }}{{ else }}{{ .Release.Name | trunc 52 }}-gpu-burnin{{ end }}
{{- end }}

{{- define "gpu-burnin.selector" -}}
app.kubernetes.io/name: gpu-burnin
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "gpu-burnin.labels" -}}
{{ include "gpu-burnin.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* Takes the root and a key of .Values.images. */}}
{{- define "gpu-burnin.image" -}}
{{- $root := first . }}
{{- $image := index $root.Values.images (last .) }}
{{- with $root.Values.global.imageRegistry | default $image.registry | default $root.Values.registry }}{{ trimSuffix "/" . }}/{{ end }}
{{- $image.repository }}
{{- if $image.digest }}@{{ $image.digest }}{{ else }}:{{ $image.tag | default $root.Chart.AppVersion }}{{ end }}
{{- end }}

{{- define "gpu-burnin.workloadPriorityClass" -}}
{{ .Values.workloadPriorityClassName | default (printf "%s-workload" (include "gpu-burnin.name" .)) }}
{{- end }}

{{- define "gpu-burnin.checkPriorityClass" -}}
{{ .Values.checkPriorityClassName | default (printf "%s-check" (include "gpu-burnin.name" .)) }}
{{- end }}

{{/* Empty where the tests run as the namespace's default account. */}}
{{- define "gpu-burnin.testsAccount" -}}
{{- if or .Values.openshift (.Capabilities.APIVersions.Has "security.openshift.io/v1") }}{{ include "gpu-burnin.name" . }}-tests{{ end }}
{{- end }}

{{/* Takes the root, the role's kind, its name and its namespace. */}}
{{- define "gpu-burnin.binding" -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}Binding
metadata:
  name: {{ .name }}
  {{- with .namespace }}
  namespace: {{ . | quote }}
  {{- end }}
  labels: {{- include "gpu-burnin.labels" .root | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ .kind }}, name: {{ .name }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "gpu-burnin.name" .root }}, namespace: {{ .root.Release.Namespace | quote }}}
{{- end }}
