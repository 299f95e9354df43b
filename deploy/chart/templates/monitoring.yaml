{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "tabserve.metadata" (list . "server") | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels: {{- include "tabserve.selector" (list . "headless") | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ quote .Values.serviceMonitor.interval }}
      # The rules and the dashboard tell one release from another by its job.
      relabelings:
        - action: replace
          targetLabel: job
          replacement: {{ .Release.Namespace }}/{{ include "tabserve.name" . }}
{{- end }}
{{- if .Values.prometheusRule.enabled }}
{{- $settings := .Values.prometheusRule }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "tabserve.metadata" (list . "rules") | nindent 2 }}
    {{- with $settings.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  groups:
    {{- range (.Files.Get "monitoring/rules.yaml" | fromYaml).groups }}
    - name: {{ .name }}
      rules:
        {{- range $rule := .rules }}
        {{- $alert := $rule.alert | default "" }}
        {{- if hasKey $settings.thresholds $alert }}
        {{- $ending := printf "> %s\n" (get $settings.thresholds $alert | toJson) }}
        {{- $_ := set $rule "expr" (regexReplaceAll `> [0-9.]+\s*$` $rule.expr $ending) }}
        {{- end }}
        {{- if not (has $alert $settings.disabled) }}
        {{- list $rule | toYaml | nindent 8 }}
        {{- end }}
        {{- end }}
    {{- end }}
{{- end }}
{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "tabserve.metadata" (list . "dashboard") | nindent 2 }}
    {{- with .Values.dashboard.labels }}{{ toYaml . | nindent 4 }}{{ end }}
data:
  tabserve.json: {{ .Files.Get "monitoring/dashboard.json" | toJson }}
{{- end }}
