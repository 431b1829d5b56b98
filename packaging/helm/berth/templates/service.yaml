apiVersion: v1
kind: Service
metadata: {{- include "berth.metadata" . | nindent 2 }}
spec:
  selector: {{- include "berth.selector" . | nindent 4 }}
  ports:
    - {name: {{ if .Values.tls.secret }}https{{ else }}http{{ end }}, port: 8470, targetPort: api}
