apiVersion: v1
kind: Service
metadata:
  name: {{ include "gpu-burnin.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "gpu-burnin.labels" . | nindent 4 }}
spec:
  selector: {{- include "gpu-burnin.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: {{ .Values.metrics.port }}, targetPort: metrics}
{{- if .Values.metrics.allowFrom }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "gpu-burnin.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "gpu-burnin.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "gpu-burnin.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from: {{- toYaml .Values.metrics.allowFrom | nindent 8 }}
      ports: [{port: metrics}]
{{- end }}
{{- if .Values.metrics.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "gpu-burnin.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "gpu-burnin.labels" . | fromYaml) .Values.metrics.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "gpu-burnin.selector" . | nindent 6 }}
  endpoints:
    # Where Prometheus adds a `node` label of its own, ours names the tested node and must win.
    - {port: metrics, interval: {{ .Values.metrics.serviceMonitor.interval }}, honorLabels: true}
{{- end }}
