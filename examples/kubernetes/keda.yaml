# KEDA following Berth, in place of hpa.yaml and an adapter. KEDA makes the HPA.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: web, namespace: shop}
spec:
  scaleTargetRef: {name: web}
  minReplicaCount: 2
  maxReplicaCount: 40
  triggers:
    - type: prometheus
      metricType: AverageValue
      metadata:
        serverAddress: http://prometheus.monitoring.svc:9090
        query: max(berth_wanted_replicas{workload_namespace="shop",workload="web"})
        threshold: "1"
        # Otherwise KEDA reads an absent metric as zero, and scales down when Berth is gone.
        ignoreNullValues: "false"
    # The backstop.
    - type: cpu
      metricType: Utilization
      metadata: {value: "90"}
