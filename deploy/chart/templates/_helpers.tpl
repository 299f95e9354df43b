{{/* Starts with a letter, as a Service's name must, and leaves room for the longest suffix. */}}
{{- define "tabserve.name" -}}
{{- $name := .Release.Name | replace "." "-" -}}
{{- if not (contains "tabserve" $name) }}{{ $name = print $name "-tabserve" }}{{ end -}}
{{- if not (regexMatch "^[a-z].{0,35}$" $name) -}}
{{- $name = printf "tabserve-%s-%s" (trunc 20 $name) (sha256sum .Release.Name | trunc 6) -}}
{{- end -}}
{{- $name -}}
{{- end }}

{{/* These three take (list $ COMPONENT). */}}
{{- define "tabserve.selector" -}}
app.kubernetes.io/name: tabserve
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "tabserve.labels" -}}
{{- $root := first . -}}
{{ include "tabserve.selector" . }}
app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $root.Release.Service }}
{{- end }}

{{/* Labels come last, so that a caller can add to them. */}}
{{- define "tabserve.metadata" -}}
{{- $root := first . -}}
name: {{ include "tabserve.name" $root }}{{ if ne (last .) "server" }}-{{ last . }}{{ end }}
namespace: {{ $root.Release.Namespace | quote }}
labels: {{- include "tabserve.labels" . | nindent 2 }}
{{- end }}

{{/* A list of arguments, with each $ doubled so that the kubelet expands no $(NAME) in them. */}}
{{- define "tabserve.arguments" -}}
{{- range . }}
- {{ replace "$" "$$" . | toJson }}
{{- end }}
{{- end }}

{{/* Text as it is, and a number without the exponent that Helm would print for a million. */}}
{{- define "tabserve.text" -}}
{{- kindIs "string" . | ternary . (toJson .) -}}
{{- end }}

{{/* What every pod has. Takes $. */}}
{{- define "tabserve.pod" -}}
automountServiceAccountToken: false
# A Service named tabserve would otherwise add TABSERVE_* variables, which is how flags are set.
enableServiceLinks: false
securityContext: {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- with .Values.serviceAccountName }}
serviceAccountName: {{ quote . }}
{{- end }}
{{- with .Values.imagePullSecrets }}
imagePullSecrets: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}

{{- define "tabserve.confinement" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* What every container of ours has. Takes (list $ IMAGE_VALUES). */}}
{{- define "tabserve.container" -}}
{{- $image := last . -}}
image: {{ printf "%s:%s" $image.repository ($image.tag | default (first .).Chart.AppVersion) | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
{{ include "tabserve.confinement" . }}
{{- end }}

{{/* The repository, as an item of `volumes`. Takes $. */}}
{{- define "tabserve.claimVolume" -}}
{{- if ne .Values.models.source "claim" -}}
{{- fail "retraining, search and toolbox write to the repository, so models.source must be claim." -}}
{{- end -}}
- name: models
  persistentVolumeClaim:
    claimName: {{ .Values.models.claim.existing | default (print (include "tabserve.name" .) "-models") | quote }}
{{- end }}
