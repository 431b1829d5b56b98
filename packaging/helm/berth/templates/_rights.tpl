{{/* The RBAC rules that the configured services need, as JSON, by namespace. */}}
{{- define "berth.rights" -}}
{{- $builtIn := dict
      "deployment" "deployments" "deployments" "deployments" "deploy" "deployments"
      "statefulset" "statefulsets" "statefulsets" "statefulsets" "sts" "statefulsets"
      "replicaset" "replicasets" "replicasets" "replicasets" "rs" "replicasets" }}
{{- $rights := dict }}
{{- range $name, $own := .Values.config.services }}
  {{- $service := merge (deepCopy $own) ($.Values.config.scale | default dict) }}
  {{- if $service.workload }}
    {{- $namespace := required (printf "config.services.%s needs a namespace" $name) $service.namespace }}
    {{- $kind := dir $service.workload }}
    {{- $version := $service.api_version | default "apps/v1" }}
    {{- $resource := ternary (get $builtIn (lower $kind)) (get $.Values.customResources $kind) (eq $version "apps/v1") }}
    {{- if not $resource }}
      {{- fail (printf "config.services.%s: a %s needs api_version, and its resource in customResources" $name $kind) }}
    {{- end }}
    {{- $scale := printf "%s/scale" $resource }}
    {{- $workload := dict "apiGroups" (list (ternary (dir $version) "" (contains "/" $version)))
                          "resourceNames" (list (base $service.workload)) }}
    {{- $rules := get $rights $namespace | default list }}
    {{- $rules = append $rules (merge (dict "resources" (list $resource $scale) "verbs" (list "get")) $workload) }}
    {{- if eq (toString $service.mode) "write" }}
      {{- $rules = append $rules (merge (dict "resources" (list $scale) "verbs" (list "patch")) $workload) }}
      {{- $rules = append $rules (dict "apiGroups" (list "autoscaling")
                                       "resources" (list "horizontalpodautoscalers") "verbs" (list "list")) }}
    {{- end }}
    {{- $_ := set $rights $namespace (uniq $rules) }}
  {{- end }}
{{- end }}
{{- toJson $rights }}
{{- end }}
