{{- $protocol := empty .Values.tls.secretName | ternary "grpc" "tls" -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "tabserve.metadata" (list . "server") | nindent 2 }}
  annotations: {{- toYaml .Values.service.annotations | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "tabserve.selector" (list . "server") | nindent 4 }}
  ports:
    - name: grpc
      port: {{ int .Values.service.port }}
      targetPort: grpc
      appProtocol: {{ $protocol }}
---
# For clients that balance their calls over the pods. The metrics are only here, so that exposing
# the other Service does not expose them.
apiVersion: v1
kind: Service
metadata: {{- include "tabserve.metadata" (list . "headless") | nindent 2 }}
spec:
  clusterIP: None
  selector: {{- include "tabserve.selector" (list . "server") | nindent 4 }}
  ports:
    - {name: grpc, port: 8001, targetPort: grpc, appProtocol: {{ $protocol }}}
    - {name: metrics, port: 8002, targetPort: metrics, appProtocol: http}
