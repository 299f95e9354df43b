{{- $claim := .Values.models.claim }}
{{- if and (eq .Values.models.source "claim") (not $claim.existing) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "tabserve.metadata" (list . "models") | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: {{ toJson $claim.accessModes }}
  {{- with $claim.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ quote $claim.size }}}
{{- end }}
