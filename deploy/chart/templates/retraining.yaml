{{- if .Values.retraining.enabled }}
{{- $retraining := .Values.retraining }}
{{- $folder := print "/models/" .Values.training.model }}
{{- $promote := list "promote" $folder "latest" (print "--data=/data/" $retraining.gate.data) }}
{{- range $retraining.gate.require }}
{{- $promote = append $promote (print "--require=" .) }}
{{- end }}
{{- if eq $retraining.role "canary" }}
{{- $promote = append $promote (print "--canary=" $retraining.canaryPercent) }}
{{- else if eq $retraining.role "shadow" }}
{{- $promote = append $promote "--shadow" }}
{{- end }}
{{- $promote = concat $promote $retraining.gate.extraArgs }}
{{- $prune := list "prune" $folder (print "--keep=" (int $retraining.keep)) }}
{{- include "tabserve.specConfigMap" (list . "retraining") }}
---
apiVersion: batch/v1
kind: CronJob
metadata: {{- include "tabserve.metadata" (list . "retraining") | nindent 2 }}
spec:
  schedule: {{ quote $retraining.schedule }}
  timeZone: {{ quote $retraining.timeZone }}
  suspend: {{ $retraining.suspend }}
  concurrencyPolicy: Forbid
  failedJobsHistoryLimit: 3
  jobTemplate:
    spec:
      backoffLimit: {{ int .Values.training.retries }}
      {{- include "tabserve.trainingJob" (list . "retraining") | nindent 6 }}
          # These run in turn, and stop at a failure. Pruning comes before the gate, so that the
          # versions which it turns down do not pile up.
          initContainers:
            {{- include "tabserve.trainingStep" (list . "train") | nindent 12 }}
            {{- include "tabserve.step" (list . "prune" $prune) | nindent 12 }}
          containers:
            {{- include "tabserve.step" (list . "promote" $promote) | nindent 12 }}
{{- end }}
