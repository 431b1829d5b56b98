image:
  # Build packaging/Containerfile, and push it to a registry of yours.
  repository: ""
  tag: ""  # The chart's appVersion by default.
  pullSecrets: []

# berth.toml, as YAML. The chart sets `state`, `database`, and where and how it listens. Quote "off".
# Berth gets rights over the workloads under `services`, and over nothing else.
config: {}
#  prometheus: {url: "http://prometheus.monitoring:9090"}
#  services:
#    web:
#      namespace: shop
#      workload: Deployment/web
#      query: sum(rate(http_requests_total{job="web"}[2m]))
#      capacity: 120

# The berth.toml of each further cluster, by its name.
clusters: {}

# Existing Secrets. Each of their keys becomes the file /run/berth/secrets/SECRET/KEY, for a `token_file` to name.
secrets: []

# Give one of the two.
tls:
  secret: ""          # An existing Secret of the type kubernetes.io/tls.
  behindProxy: false  # An ingress or a mesh gives TLS, and Berth speaks plain HTTP to it.

# An existing Secret with a PostgreSQL connection string. Without one, the records are SQLite on a volume.
database:
  secret: ""
  key: url

volume:
  size: 5Gi
  storageClass: ""  # It must give a disk, since SQLite's locks are unsafe on a network file system.
  existingClaim: ""

# More than one needs the database.
replicas: 1

# The resource of each custom kind under `services`, such as {Rollout: rollouts}.
customResources: {}

# How long a pod that is told to stop may wait for its migrations.
stopSeconds: 7200

resources:
  requests: {cpu: 100m, memory: 256Mi}
podAnnotations: {}
nodeSelector: {}
tolerations: []
