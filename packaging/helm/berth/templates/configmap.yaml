{{- if not (or .Values.config .Values.clusters) }}
  {{- fail "there is nothing to serve: give config, or clusters" }}
{{- end }}
{{- if not (or .Values.tls.secret .Values.tls.behindProxy) }}
  {{- fail "tokens would travel in the clear: give tls.secret, or tls.behindProxy if a proxy gives TLS" }}
{{- end }}
{{- if or .Values.config.state .Values.config.database }}
  {{- fail "the chart places the records: give database.secret or volume, not config.state or config.database" }}
{{- end }}

{{- $records := dict "state" "/var/lib/berth/berth.db" }}
{{- if .Values.database.secret }}
  {{- $records = dict "database" (dict "url_file" "/run/berth/database/url") }}
{{- end }}

{{- $given := .Values.config.serve | default dict }}
{{- $listen := $given.listen | default "0.0.0.0:8470" }}
{{- if not (has $listen (list "0.0.0.0:8470" "[::]:8470")) }}
  {{- fail "config.serve.listen must be 0.0.0.0:8470 or [::]:8470" }}
{{- end }}
{{- $serve := dict "listen" $listen "behind_tls_proxy" .Values.tls.behindProxy }}
{{- if .Values.tls.secret }}
  {{- $_ := set $serve "tls_certificate" "/run/berth/tls/tls.crt" }}
  {{- $_ := set $serve "tls_key" "/run/berth/tls/tls.key" }}
{{- end }}
{{- $names := $given.names | default list }}
{{- range list "" (print "." .Release.Namespace) (print "." .Release.Namespace ".svc")
              (print "." .Release.Namespace ".svc.cluster.local") }}
  {{- $names = append $names (print (include "berth.name" $) .) }}
{{- end }}
{{- $_ := set $serve "names" $names }}
{{- range $name, $_ := .Values.clusters }}
  {{- $_ := set $serve "clusters" (append ($serve.clusters | default list) (printf "cluster-%s.toml" $name)) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "berth.metadata" . | nindent 2 }}
data:
  berth.toml: |
    {{- mergeOverwrite (deepCopy .Values.config) $records (dict "serve" $serve) | toToml | nindent 4 }}
  {{- range $name, $cluster := .Values.clusters }}
  cluster-{{ $name }}.toml: |
    {{- mergeOverwrite (dict "cluster" $name) $cluster $records | toToml | nindent 4 }}
  {{- end }}
