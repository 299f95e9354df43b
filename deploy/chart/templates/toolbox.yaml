{{- if .Values.toolbox.enabled }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "tabserve.metadata" (list . "toolbox") | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "tabserve.selector" (list . "toolbox") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "tabserve.labels" (list . "toolbox") | nindent 8 }}
    spec:
      {{- include "tabserve.pod" . | nindent 6 }}
      {{- with .Values.training.scheduling }}{{ toYaml . | nindent 6 }}{{ end }}
      terminationGracePeriodSeconds: 1
      volumes:
        {{- include "tabserve.claimVolume" . | nindent 8 }}
        - {name: tmp, emptyDir: {}}
      containers:
        - name: toolbox
          {{- include "tabserve.container" (list . .Values.toolsImage) | nindent 10 }}
          # The shell idles on its open input. From /, the default repository is the mounted one.
          command: [/bin/sh]
          stdin: true
          workingDir: /
          resources: {{- toYaml .Values.toolbox.resources | nindent 12 }}
          volumeMounts:
            - {name: models, mountPath: /models}
            - {name: tmp, mountPath: /tmp}
{{- end }}
