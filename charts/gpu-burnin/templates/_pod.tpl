{{/* What the operator and its uninstall hook have in common. */}}
{{- define "gpu-burnin.podSpec" -}}
serviceAccountName: {{ include "gpu-burnin.name" . }}
# The user is the image's, or the one that the platform assigns.
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
tolerations:
  # A campaign may have reserved or held back every node, and only the operator can free them.
  - {key: gpuburnin.io/testing, operator: Exists, effect: NoSchedule}
  - {key: gpuburnin.io/pending, operator: Exists, effect: NoSchedule}
  {{- if .Values.autoscalerTaints }}
  - {key: status-taint.cluster-autoscaler.kubernetes.io/gpuburnin-testing, operator: Exists, effect: NoSchedule}
  - {key: status-taint.cluster-autoscaler.kubernetes.io/gpuburnin-pending, operator: Exists, effect: NoSchedule}
  {{- end }}
  {{- with .Values.tolerations }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- range $field := list "imagePullSecrets" "nodeSelector" "affinity" "priorityClassName" }}
{{- with index $.Values $field }}
{{ $field }}: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}

{{- define "gpu-burnin.container" -}}
image: {{ include "gpu-burnin.image" (list . "operator") | quote }}
imagePullPolicy: {{ .Values.imagePullPolicy }}
resources: {{- toYaml .Values.resources | nindent 2 }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}
