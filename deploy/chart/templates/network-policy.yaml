{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "tabserve.metadata" (list . "server") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "tabserve.selector" (list . "server") | nindent 6 }}
  # An init container has to reach the place that it fetches from.
  policyTypes: [Ingress{{ if ne .Values.models.source "initContainer" }}, Egress{{ end }}]
  # A rule with no peers would admit everyone, so it is left out. A pod's own node, from which the
  # probes come, is always admitted.
  ingress:
    {{- with .Values.networkPolicy.clients }}
    - ports: [{port: grpc}]
      from: {{- toYaml . | nindent 8 }}
    {{- end }}
    {{- with .Values.networkPolicy.scrapers }}
    - ports: [{port: metrics}]
      from: {{- toYaml . | nindent 8 }}
    {{- end }}
{{- end }}
