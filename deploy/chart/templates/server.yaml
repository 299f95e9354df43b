{{- $server := .Values.server }}
{{- $models := .Values.models }}
{{- $tls := .Values.tls }}
{{- $arguments := list "--models=/models" "--listen=0.0.0.0:8001" "--metrics-listen=0.0.0.0:8002" "--health-listen=0.0.0.0:8003" }}
{{- $arguments = append $arguments (print "--drain-delay=" (int $server.drainDelaySeconds)) }}
{{- $arguments = append $arguments (print "--drain-timeout=" (int $server.drainTimeoutSeconds)) }}
{{- if $tls.secretName }}
{{- $arguments = concat $arguments (list "--tls-cert=/tls/tls.crt" "--tls-key=/tls/tls.key") }}
{{- end }}
{{- if $tls.requireClientCertificate }}
{{- $arguments = append $arguments "--tls-client-ca=/tls/ca.crt" }}
{{- end }}
{{- range $flag, $value := $server.flags }}
{{- $arguments = append $arguments (printf "--%s=%s" $flag (include "tabserve.text" $value)) }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "tabserve.metadata" (list . "server") | nindent 2 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ int $server.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  selector:
    matchLabels: {{- include "tabserve.selector" (list . "server") | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "tabserve.labels" (list . "server") | nindent 8 }}
        {{- with $server.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
      annotations: {{- toYaml $server.podAnnotations | nindent 8 }}
    spec:
      {{- include "tabserve.pod" . | nindent 6 }}
      {{- with $server.scheduling }}{{ toYaml . | nindent 6 }}{{ end }}
      {{- if not (hasKey $server.scheduling "topologySpreadConstraints") }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "tabserve.selector" (list . "server") | nindent 14 }}
      {{- end }}
      terminationGracePeriodSeconds: {{ add $server.drainDelaySeconds $server.drainTimeoutSeconds 5 }}
      volumes:
        {{- if eq $models.source "claim" }}
        {{- include "tabserve.claimVolume" . | nindent 8 }}
        {{- else if eq $models.source "configMap" }}
        - name: models
          configMap: {{- toYaml $models.configMap | nindent 12 }}
        {{- else if eq $models.source "initContainer" }}
        - {name: models, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
        {{- end }}
        {{- with $tls.secretName }}
        - name: tls
          secret: {secretName: {{ quote . }}}
        {{- end }}
        {{- with $server.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
      {{- if eq $models.source "initContainer" }}
      initContainers:
        - name: fetch-models
          {{- include "tabserve.confinement" . | nindent 10 }}
          {{- omit $models.initContainer "volumeMounts" | toYaml | nindent 10 }}
          volumeMounts:
            - {name: models, mountPath: /models}
            - {name: tmp, mountPath: /tmp}
            {{- with $models.initContainer.volumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      {{- end }}
      containers:
        - name: server
          {{- include "tabserve.container" (list . .Values.image) | nindent 10 }}
          args: {{- include "tabserve.arguments" $arguments | trim | nindent 12 }}
          ports:
            - {name: grpc, containerPort: 8001}
            - {name: metrics, containerPort: 8002}
            - {name: health, containerPort: 8003}
          # Probes have a port of their own, which needs no TLS and shares no buffers with callers.
          # It opens once the models are loaded. A server with none yet is alive, but not ready.
          startupProbe:
            grpc: {port: 8003, service: liveness}
            periodSeconds: 1
            failureThreshold: {{ int $server.startupSeconds }}
          readinessProbe:
            grpc: {port: 8003, service: readiness}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            grpc: {port: 8003, service: liveness}
            timeoutSeconds: 5
          resources: {{- toYaml $server.resources | nindent 12 }}
          volumeMounts:
            {{- if ne $models.source "image" }}
            - {name: models, mountPath: /models, readOnly: true}
            {{- end }}
            {{- if $tls.secretName }}
            - {name: tls, mountPath: /tls, readOnly: true}
            {{- end }}
            {{- with $server.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
