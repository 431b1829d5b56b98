{{- if and (gt (int .Values.replicas) 1) (not .Values.database.secret) }}
  {{- fail "several replicas need PostgreSQL: give database.secret" }}
{{- end }}
{{- $scheme := ternary "HTTPS" "HTTP" (not (empty .Values.tls.secret)) }}
{{- $repository := required "give image.repository: where you pushed Berth's image" .Values.image.repository }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "berth.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  # A new version may migrate the records, which an older one must not go on writing.
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "berth.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "berth.labels" . | nindent 8 }}
      annotations:
        checksum/config: {{ include (print .Template.BasePath "/configmap.yaml") . | sha256sum }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      serviceAccountName: {{ include "berth.name" . }}
      automountServiceAccountToken: {{ not (empty (include "berth.rights" . | fromJson)) }}
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ int .Values.stopSeconds }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "berth.selector" . | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 847
        runAsGroup: 847
        fsGroup: 847
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: berth
          image: {{ printf "%s:%s" $repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
          args: [serve, --config, /etc/berth/berth.toml]
          ports:
            - {name: api, containerPort: 8470}
          # A step of a migration of the records may take ten minutes.
          startupProbe:
            httpGet: {path: /healthz, port: api, scheme: {{ $scheme }}}
            periodSeconds: 5
            failureThreshold: 180
          livenessProbe:
            httpGet: {path: /healthz, port: api, scheme: {{ $scheme }}}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: api, scheme: {{ $scheme }}}
            timeoutSeconds: 5
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/berth, readOnly: true}
            - {name: state, mountPath: /var/lib/berth}
            - {name: tmp, mountPath: /tmp}
            {{- if .Values.tls.secret }}
            - {name: tls, mountPath: /run/berth/tls, readOnly: true}
            {{- end }}
            {{- if .Values.database.secret }}
            - {name: database, mountPath: /run/berth/database, readOnly: true}
            {{- end }}
            {{- range $index, $secret := .Values.secrets }}
            - {name: secret-{{ $index }}, mountPath: /run/berth/secrets/{{ $secret }}, readOnly: true}
            {{- end }}
      volumes:
        - {name: config, configMap: {name: {{ include "berth.name" . }}}}
        - {name: tmp, emptyDir: {}}
        {{- if .Values.database.secret }}
        - {name: state, emptyDir: {}}
        - name: database
          secret:
            secretName: {{ quote .Values.database.secret }}
            defaultMode: 0440
            items: [{key: {{ quote .Values.database.key }}, path: url}]
        {{- else }}
        - name: state
          persistentVolumeClaim:
            claimName: {{ .Values.volume.existingClaim | default (include "berth.name" .) | quote }}
        {{- end }}
        {{- with .Values.tls.secret }}
        - {name: tls, secret: {secretName: {{ quote . }}, defaultMode: 0440}}
        {{- end }}
        {{- range $index, $secret := .Values.secrets }}
        - {name: secret-{{ $index }}, secret: {secretName: {{ quote $secret }}, defaultMode: 0440}}
        {{- end }}
