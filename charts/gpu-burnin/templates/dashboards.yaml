{{- if .Values.dashboards.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "gpu-burnin.name" . }}-dashboards
  namespace: {{ .Values.dashboards.namespace | default .Release.Namespace | quote }}
  labels: {{- merge (include "gpu-burnin.labels" . | fromYaml) .Values.dashboards.labels | toYaml | nindent 4 }}
  {{- with .Values.dashboards.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  {{- range $path, $_ := .Files.Glob "dashboards/*.json" }}
  {{- /* The sidecar puts every chart's files in one folder. */}}
  gpu-burnin-{{ base $path }}: {{ $.Files.Get $path | quote }}
  {{- end }}
{{- end }}
