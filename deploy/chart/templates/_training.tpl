{{/* The parts that the retraining CronJob and the search's Jobs share. */}}

{{/* Takes (list $ COMPONENT). The spec stays text: as values, 1.0 would become 1. */}}
{{- define "tabserve.specConfigMap" -}}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "tabserve.metadata" . | nindent 2 }}
data:
  spec.yaml: {{ (first .).Values.training.spec | toJson }}
{{- end }}

{{/* A Job's spec, up to its pod's containers. Takes (list $ COMPONENT_OF_THE_SPEC_CONFIGMAP). */}}
{{- define "tabserve.trainingJob" -}}
{{- $root := first . -}}
{{- $training := $root.Values.training -}}
activeDeadlineSeconds: {{ int $training.timeoutSeconds }}
podFailurePolicy:
  rules:
    - action: Ignore
      onPodConditions: [{type: DisruptionTarget, status: "True"}]
    # The input is at fault or the gate is closed, so another try would end the same way.
    - action: FailJob
      onExitCodes: {operator: In, values: [2]}
template:
  metadata:
    labels: {{- include "tabserve.selector" . | nindent 6 }}
  spec:
    {{- include "tabserve.pod" $root | nindent 4 }}
    {{- with $training.scheduling }}{{ toYaml . | nindent 4 }}{{ end }}
    restartPolicy: Never
    # As process 1 the trainer does not see SIGTERM, and it is safe to kill at any moment.
    terminationGracePeriodSeconds: 1
    volumes:
      {{- include "tabserve.claimVolume" $root | nindent 6 }}
      - name: spec
        configMap: {name: {{ include "tabserve.name" $root }}-{{ last . }}}
      - name: data
        {{- toYaml $training.dataVolume | nindent 8 }}
{{- end }}

{{/* A container that runs `tabserve`, with no shell. Takes (list $ NAME ARGUMENTS). */}}
{{- define "tabserve.step" -}}
{{- $root := first . -}}
- name: {{ index . 1 }}
  {{- include "tabserve.container" (list $root $root.Values.toolsImage) | nindent 2 }}
  resources: {{- toYaml $root.Values.training.resources | nindent 4 }}
  volumeMounts:
    - {name: models, mountPath: /models}
    - {name: spec, mountPath: /spec, readOnly: true}
    - {name: data, mountPath: /data, readOnly: true}
  command: [tabserve]
  args: {{- include "tabserve.arguments" (last .) | trim | nindent 4 }}
{{- end }}

{{/* A step that runs `train` or `merge`. Takes (list $ COMMAND). More arguments may follow. */}}
{{- define "tabserve.trainingStep" -}}
{{- $training := (first .).Values.training -}}
{{- $arguments := list (last .) "/spec/spec.yaml" "--models=/models" (print "--name=" $training.model) (print "--data=/data/" $training.data) -}}
{{- include "tabserve.step" (append . (concat $arguments $training.extraArgs)) -}}
{{- end }}
