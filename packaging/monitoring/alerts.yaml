# Prometheus's rules for 'berth serve'. Every replica reports on every cluster, so the rules join them.
groups:
  - name: berth
    rules:
      - alert: BerthDown
        expr: absent(berth_records_up)
        for: 5m
        labels: {severity: critical}
        annotations: {summary: No replica of Berth can be scraped.}
      - alert: BerthRecordsDown
        expr: berth_records_up == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot read its records, and starts no action."}
      - alert: BerthClusterUnreachable
        expr: max by (job, cluster) (berth_cluster_up) == 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Berth cannot read {{ $labels.cluster }}."}
      - alert: BerthViewStale
        # The longest `every` is an hour.
        expr: time() - max by (job, cluster) (berth_last_look_timestamp_seconds) > 3600
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Berth has not seen {{ $labels.cluster }} for over an hour."}
      - alert: BerthClusterUnowned
        expr: max by (job, cluster) (berth_cluster_owned) == 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "No replica acts on {{ $labels.cluster }}."}
      - alert: BerthCriticalAlerts
        expr: max by (job, cluster) (berth_alerts{severity="critical"}) > 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Berth's console has critical alerts for {{ $labels.cluster }}."}
      - alert: BerthWarnings
        expr: max by (job, cluster) (berth_alerts{severity="warning"}) > 0
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "Berth's console has had warnings for {{ $labels.cluster }} for an hour."}
      - alert: BerthActionsFail
        expr: sum by (job, cluster) (increase(berth_actions_total{result="failed"}[1h])) > 2
        labels: {severity: warning}
        annotations: {summary: "Several actions failed on {{ $labels.cluster }} within an hour."}
      - alert: BerthPlansWait
        expr: max by (job, cluster) (berth_pending_plans) > 0
        for: 4h
        labels: {severity: info}
        annotations: {summary: "Plans for {{ $labels.cluster }} have awaited approval for four hours."}
      - alert: BerthPaused
        expr: max by (job) (berth_paused) == 1
        for: 12h
        labels: {severity: info}
        annotations: {summary: Berth has been paused for twelve hours.}
      - alert: BerthServiceProblem
        expr: max by (job, berth_service) (berth_service_problems) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Berth has trouble scaling {{ $labels.berth_service }}."}
