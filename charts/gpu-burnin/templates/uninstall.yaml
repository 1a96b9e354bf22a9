{{- /* `helm template` finds nothing, which keeps the Job out of manifests that would be applied at once. */}}
{{- if lookup "v1" "Namespace" "" "default" }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "gpu-burnin.name" . | trunc 53 | trimSuffix "-" }}-uninstall
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "gpu-burnin.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  activeDeadlineSeconds: 280
  template:
    metadata:
      labels: {{- merge (dict "app.kubernetes.io/name" "gpu-burnin-uninstall" "sidecar.istio.io/inject" "false") .Values.podLabels | toYaml | nindent 8 }}
    spec:
      restartPolicy: Never
      {{- include "gpu-burnin.podSpec" . | nindent 6 }}
      containers:
        - name: uninstall
          {{- include "gpu-burnin.container" . | nindent 10 }}
          args: [--uninstall={{ include "gpu-burnin.name" . }}]
{{- end }}
