{{- if .Values.alerts.enabled }}
{{- $group := first (.Files.Get "alerts/rules.yaml" | fromYaml).groups }}
{{- $unknown := .Values.alerts.disabled }}
{{- $rules := list }}
{{- range $rule := $group.rules }}
{{- $unknown = without $unknown $rule.alert }}
{{- with $.Values.alerts.runbookUrl }}
{{- $_ := set $rule.annotations "runbook_url" (printf "%s/%s" (trimSuffix "/" .) (base $rule.annotations.runbook)) }}
{{- end }}
{{- if not (has $rule.alert $.Values.alerts.disabled) }}{{ $rules = append $rules $rule }}{{ end }}
{{- end }}
{{- with $unknown }}{{ fail (printf "alerts.disabled: there is no alert named %s" (join ", " .)) }}{{ end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "gpu-burnin.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "gpu-burnin.labels" . | fromYaml) .Values.alerts.labels | toYaml | nindent 4 }}
spec:
  groups: {{- list (set $group "rules" $rules) | toYaml | nindent 4 }}
{{- end }}
