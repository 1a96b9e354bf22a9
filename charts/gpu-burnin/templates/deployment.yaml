apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "gpu-burnin.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "gpu-burnin.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "gpu-burnin.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "gpu-burnin.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "gpu-burnin.podSpec" . | nindent 6 }}
      {{- include "gpu-burnin.webhook.volumes" . | nindent 6 }}
      containers:
        - name: operator
          {{- include "gpu-burnin.container" . | nindent 10 }}
          args:
            - --metrics-address=:{{ .Values.metrics.port }}
            - --measurements-per-node={{ .Values.metrics.measurementsPerNode }}
            - --log-level={{ .Values.logLevel }}
            {{- range keys (omit .Values.images "operator") | sortAlpha }}
            - --{{ kebabcase . }}-image={{ include "gpu-burnin.image" (list $ .) }}
            {{- end }}
            - --image-pull-policy={{ .Values.imagePullPolicy }}
            {{- range .Values.imagePullSecrets }}
            - {{ printf "--image-pull-secret=%s" .name | quote }}
            {{- end }}
            - {{ printf "--priority-class=%s" (include "gpu-burnin.workloadPriorityClass" .) | quote }}
            - {{ printf "--check-priority-class=%s" (include "gpu-burnin.checkPriorityClass" .) | quote }}
            {{- with include "gpu-burnin.testsAccount" . }}
            - --service-account={{ . }}
            {{- end }}
            {{- if .Values.autoscalerTaints }}
            - --autoscaler-taints
            {{- end }}
            - --record-ttl={{ .Values.recordTTL }}
            {{- with .Values.campaignTTL }}
            - --campaign-ttl={{ . }}
            {{- end }}
            - --start-grace={{ .Values.startGrace }}
            - --device-grace={{ .Values.deviceGrace }}
            - --outage-grace={{ .Values.outageGrace }}
            - --quarantine-budget={{ .Values.quarantineBudget }}
            {{- include "gpu-burnin.webhook.args" . | nindent 12 }}
          {{- include "gpu-burnin.webhook.container" . | trim | nindent 10 }}
          ports:
            - {name: metrics, containerPort: {{ .Values.metrics.port }}}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 3
            timeoutSeconds: 10
