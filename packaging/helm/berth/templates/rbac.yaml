apiVersion: v1
kind: ServiceAccount
metadata: {{- include "berth.metadata" . | nindent 2 }}
automountServiceAccountToken: false
{{- /* Releases of one name in two namespaces may watch a third. */}}
{{- $role := printf "%s.%s" (include "berth.name" .) .Release.Namespace }}
{{- range $namespace, $rules := include "berth.rights" . | fromJson }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $role }}
  namespace: {{ quote $namespace }}
  labels: {{- include "berth.labels" $ | nindent 4 }}
rules: {{- toYaml $rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $role }}
  namespace: {{ quote $namespace }}
  labels: {{- include "berth.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $role }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "berth.name" $ }}, namespace: {{ quote $.Release.Namespace }}}
{{- end }}
