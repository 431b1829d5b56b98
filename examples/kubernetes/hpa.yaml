# An HPA that follows Berth, and still scales up by itself if Berth is wrong or gone.
# A metrics adapter must offer berth_wanted_replicas as an external metric; see adapter-rule.yaml.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: shop}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 40
  metrics:
    - type: External
      external:
        metric:
          name: berth_wanted_replicas
          selector:
            matchLabels: {workload_namespace: shop, workload: web}
        # One replica for each one wanted.
        target: {type: AverageValue, averageValue: "1"}
    # The backstop. The higher count wins, so keep this target above the use that Berth plans for.
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 90}
  behavior:
    scaleDown:
      # Berth has waited already.
      stabilizationWindowSeconds: 60
