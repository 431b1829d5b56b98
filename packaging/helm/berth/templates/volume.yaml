{{- if not (or .Values.database.secret .Values.volume.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {{- include "berth.metadata" . | nindent 2 }}
  annotations:
    # The records outlive the release.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.volume.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ quote .Values.volume.size }}}
{{- end }}
