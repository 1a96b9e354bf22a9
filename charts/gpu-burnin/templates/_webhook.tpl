{{/* Empty without a webhook. */}}
{{- define "gpu-burnin.webhook.enabled" -}}
{{- with .Values.webhook }}
{{- if and .url .secret.urlKey }}{{ fail "set webhook.url or webhook.secret.urlKey, not both" }}{{ end }}
{{- if or .url .secret.urlKey }}
{{- if and (not .secret.name) (or .secret.hmacKey .secret.urlKey) }}
{{- fail "webhook.secret.name must name a Secret; to do without one, set webhook.url and an empty webhook.secret.hmacKey" }}
{{- end }}true{{ end }}
{{- end }}
{{- end }}

{{- define "gpu-burnin.webhook.args" -}}
{{- if include "gpu-burnin.webhook.enabled" . }}
{{- with .Values.webhook -}}
- --webhook-format={{ .format }}
- --webhook-verdicts={{ join "," .verdicts | default "none" }}
- --webhook-timeout={{ .timeout }}
- --webhook-give-up-after={{ .giveUpAfter }}
{{- with .url }}
- {{ printf "--webhook-url=%s" . | quote }}
{{- end }}
{{- with .proxy }}
- {{ printf "--webhook-proxy=%s" . | quote }}
{{- end }}
{{- if .secret.hmacKey }}
- --webhook-key-file=/etc/webhook/key
{{- end }}
{{- if .caBundle }}
- --webhook-ca-file=/etc/webhook/ca.crt
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- define "gpu-burnin.webhook.container" -}}
{{- if include "gpu-burnin.webhook.enabled" . }}
{{- with .Values.webhook }}
{{- if .secret.urlKey }}
env:
  - name: BURNIN_WEBHOOK_URL
    valueFrom:
      secretKeyRef: {name: {{ .secret.name | quote }}, key: {{ .secret.urlKey | quote }}}
{{- end }}
{{- if or .secret.hmacKey .caBundle }}
volumeMounts:
  - {name: webhook, mountPath: /etc/webhook, readOnly: true}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- define "gpu-burnin.webhook.volumes" -}}
{{- $webhook := .Values.webhook }}
{{- if and (include "gpu-burnin.webhook.enabled" .) (or $webhook.secret.hmacKey $webhook.caBundle) -}}
volumes:
  - name: webhook
    projected:
      sources:
        {{- with $webhook.secret.hmacKey }}
        - secret: {name: {{ $webhook.secret.name | quote }}, items: [{key: {{ quote . }}, path: key}]}
        {{- end }}
        {{- if $webhook.caBundle }}
        - configMap: {name: {{ include "gpu-burnin.name" . }}-webhook-ca}
        {{- end }}
{{- end }}
{{- end }}
