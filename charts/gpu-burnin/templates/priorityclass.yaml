{{- if not .Values.workloadPriorityClassName }}
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: {{ include "gpu-burnin.workloadPriorityClass" . }}
  labels: {{- include "gpu-burnin.labels" . | nindent 4 }}
description: Burn-in tests wait for a node and never evict anything from it.
value: 0
preemptionPolicy: Never
{{- end }}
{{- if not .Values.checkPriorityClassName }}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: {{ include "gpu-burnin.checkPriorityClass" . }}
  labels: {{- include "gpu-burnin.labels" . | nindent 4 }}
description: Checks of idle nodes give way to every ordinary pod.
value: -1000
preemptionPolicy: Never
{{- end }}
