{{- define "berth.name" -}}
{{ ternary .Release.Name (printf "%s-berth" .Release.Name) (contains "berth" .Release.Name) }}
{{- end }}

{{- define "berth.selector" -}}
app.kubernetes.io/name: berth
app.kubernetes.io/instance: {{ quote .Release.Name }}
{{- end }}

{{- define "berth.labels" -}}
{{ include "berth.selector" . }}
app.kubernetes.io/version: {{ quote .Chart.AppVersion }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "berth.metadata" -}}
name: {{ include "berth.name" . }}
namespace: {{ quote .Release.Namespace }}
labels: {{- include "berth.labels" . | nindent 2 }}
{{- end }}
