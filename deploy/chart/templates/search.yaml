{{- if .Values.search.enabled }}
{{- $shards := int .Values.search.shards }}
{{- /* A Job cannot be changed, so its name follows from everything that goes into it. */}}
{{- $inputs := pick .Values "search" "training" "toolsImage" "imagePullSecrets" "podSecurityContext" "serviceAccountName" }}
{{- $digest := list $inputs .Values.models.claim.existing .Chart.Version .Chart.AppVersion | toJson | sha256sum }}
{{- $search := print "search-" (trunc 8 $digest) }}
{{- include "tabserve.specConfigMap" (list . $search) }}
---
apiVersion: batch/v1
kind: Job
metadata: {{- include "tabserve.metadata" (list . $search) | nindent 2 }}
spec:
  completionMode: Indexed
  completions: {{ $shards }}
  parallelism: {{ int .Values.search.parallelism | default $shards }}
  backoffLimitPerIndex: {{ int .Values.training.retries }}
  {{- include "tabserve.trainingJob" (list . $search) | nindent 2 }}
      containers:
        {{- include "tabserve.trainingStep" (list . "train") | nindent 8 }}
            - --shard=$(JOB_COMPLETION_INDEX)/{{ $shards }}
---
# Jobs cannot depend on each other, so this one starts at once and waits for the shards' results.
apiVersion: batch/v1
kind: Job
metadata: {{- include "tabserve.metadata" (list . (print $search "-merge")) | nindent 2 }}
spec:
  backoffLimit: {{ int .Values.training.retries }}
  {{- include "tabserve.trainingJob" (list . $search) | nindent 2 }}
      containers:
        {{- include "tabserve.trainingStep" (list . "merge") | nindent 8 }}
            - --wait={{ int .Values.training.timeoutSeconds }}
{{- end }}
