# For prometheus-adapter's configuration. It offers Berth's count to HPAs as an external metric.
externalRules:
  - seriesQuery: berth_wanted_replicas
    resources:
      overrides:
        workload_namespace: {resource: namespace}
    # The HPA adds series up, so two copies of Berth must count as one.
    metricsQuery: max by (workload_namespace, workload) (<<.Series>>{<<.LabelMatchers>>})
